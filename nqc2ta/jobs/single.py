"""The job for one file: load, export, simulate, and check or inspect."""

from dataclasses import replace
from functools import partial

import checker
from checker.model.queues import MOST_ROOM, bounded
from checker.model.results import ModelError
from checker.source import Files, InputError, error
from nqc2ta.extract import Extraction
from nqc2ta.jobs.checking import check, with_memory_limit
from nqc2ta.jobs.exports import exported, image_of
from nqc2ta.jobs.output import write_files
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.subject import ProgramSubject, Subject, inspects, load
from nqc2ta.rcx.listing import listing
from nqc2ta.report import Fault, Report, Simulation
from nqc2ta.report.story import retell


def perform(request: Request, files: Files) -> Report:
    """`files` are those being remembered. Bad input raises `InputError`."""
    subject = load(request, files)
    if isinstance(subject, ProgramSubject) and inspects(request):
        return _inspect(subject)
    checks = bool(subject.properties) or request.explain or not request.action_arguments()
    if (checks or request.reduced_export) and not subject.searched.queries:
        raise nothing_to_check(subject)
    # Every input has been read before any file is written, and they are before a long search.
    report = Report(
        subject.setting,
        listing=listing(image_of(subject)) if request.listing else None,
        written=write_files(exported(subject), [*files, *subject.reserved]),
    )
    if request.simulate:
        report = _simulate(subject, report)
    return _check(subject, report) if checks and not report.faults else report


def _inspect(subject: ProgramSubject) -> Report:
    from nqc2ta import findings

    request, program = subject.request, subject.compilation.program
    report = Report(subject.setting, subject.searched)
    modeller, options = partial(subject.modeller, ()), with_memory_limit(request.options)
    try:
        inspection = findings.inspect(program, modeller, fresh=request.fresh, options=options)
    except findings.WorldError as failure:
        return replace(report, faults=(Fault(failure.diagnostics[0], failure.story),))
    advice = f"next:    {_next_step(subject)}"
    return replace(report, inspection=inspection, assumptions=inspection.assumptions, advice=advice)


def _next_step(subject: Subject) -> str:
    """A command that leads on to properties of the user's own."""
    request = subject.request
    beside = sorted(request.file.parent.glob("*.q"))
    own = [path for path in beside if path.stem == request.file.stem or len(beside) == 1]
    if own:
        return request.command("--check", str(own[0]))
    if subject.image is None:
        return request.command("--query", "A[] not deadlock")
    if subject.setting.world or request.no_world or subject.prefix:
        return request.command("--query", f"E<> {subject.prefix}OUT_A.on")
    return request.command("--init")


def _simulate(subject: Subject, report: Report) -> Report:
    request, model = subject.request, subject.exact
    report = replace(report, model=model, assumptions=model.assumptions)
    options = with_memory_limit(request.options)
    try:
        network = bounded(model.network, dict.fromkeys(model.network.queues, MOST_ROOM))
        trace = checker.simulate(network, request.seed, request.duration, options)
        if model.world and trace.end_time < request.duration:
            checker.check(model.network, (), options, model.world)  # raises if it can stop time
    except ModelError as failure:
        return _with_fault(report, failure, model)
    settings = ("--seed", str(request.seed), "--duration", f"{float(request.duration):.12g}")
    repeat = request.command("--simulate", *settings)
    story = retell(trace, model, "the simulation ends")
    return replace(report, simulation=Simulation(story, repeat))


def _check(subject: Subject, report: Report) -> Report:
    model = subject.searched
    report = replace(report, model=model, assumptions=model.assumptions)
    try:
        return check(subject, report)
    except ModelError as failure:
        return _with_fault(report, failure, model)


def nothing_to_check(subject: Subject) -> InputError:
    if subject.properties:
        hint = "a property looks like this: A[] count <= 10"
        return error(subject.properties[0].name, "there is no property here", hint)
    message = "the file is well formed, but no property was given to check"
    return error(str(subject.request.file), message, f"for a start:\n{_next_step(subject)}")


def _with_fault(report: Report, failure: ModelError, model: Extraction) -> Report:
    story = retell(failure.trace, model, "here the run goes wrong")
    return replace(report, faults=(Fault(failure.diagnostics[0], story),))
