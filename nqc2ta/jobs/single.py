"""The job for one file: load, export, simulate, check."""

from dataclasses import replace

import checker
from checker.model.results import ModelError
from checker.source import Files, InputError, error
from nqc2ta.extract import Extraction
from nqc2ta.jobs.checking import check, with_memory_limit
from nqc2ta.jobs.exports import exported, image_of
from nqc2ta.jobs.output import write_files
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.subject import Subject, load
from nqc2ta.rcx.listing import listing
from nqc2ta.report import Fault, Report, Simulation
from nqc2ta.report.story import retell


def perform(request: Request, files: Files) -> Report:
    """`files` are those being remembered. Bad input raises `InputError`."""
    subject = load(request, files)
    checks = bool(subject.properties) or request.explain or not request.action_arguments()
    if checks or request.reduced_export:
        require_properties(subject)
    # Every input has been read before any file is written, and they are before a long search.
    report = Report(
        subject.setting,
        listing=listing(image_of(subject)) if request.listing else None,
        written=write_files(exported(subject), [*files, *subject.reserved]),
    )
    if request.simulate:
        report = _simulate(subject, report)
    return _check(subject, report) if checks and not report.faults else report


def require_properties(subject: Subject) -> None:
    if not subject.searched.queries:
        raise _nothing_to_check(subject)


def _simulate(subject: Subject, report: Report) -> Report:
    request, model = subject.request, subject.exact
    report = replace(report, model=model, assumptions=model.assumptions)
    options = with_memory_limit(request.options)
    try:
        trace = checker.simulate(model.network, request.seed, request.duration, options)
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


def _nothing_to_check(subject: Subject) -> InputError:
    request = subject.request
    if subject.properties:
        hint = "a property looks like this: A[] count <= 10"
        return error(subject.properties[0].name, "there is no property here", hint)
    ideas = [["--simulate"]]
    if subject.image:
        ideas += [["--query", "E<> OUT_A.on"]]
        ideas += [["--query", "SENSOR_1 == 1 --> !OUT_A.on within 50ms"]]
    else:
        ideas += [["--query", "A[] not deadlock"]]
    nearby = sorted(request.file.parent.glob("*.q"))[:3]
    ideas += [["--check", str(path)] for path in nearby]
    commands = "".join(f"\n{request.command(*idea)}" for idea in ideas)
    message = "the file is well formed, but no property was given to check"
    return error(str(request.file), message, f"watch it run, or ask a question:{commands}")


def _with_fault(report: Report, failure: ModelError, model: Extraction) -> Report:
    story = retell(failure.trace, model, "here the run goes wrong")
    return replace(report, faults=(Fault(failure.diagnostics[0], story),))
