"""Picks the job that a request asks for, and writes its report to the files named."""

from dataclasses import replace
from itertools import combinations
from pathlib import Path

from checker.source import Files, InputError, error, remembering
from nqc2ta.jobs import batch, single, starter, sweep
from nqc2ta.jobs.output import require_room, write_files
from nqc2ta.jobs.renderings import renderings
from nqc2ta.jobs.request import Request
from nqc2ta.report import Fault, Report


def carry_out(request: Request) -> Report:
    """Bad input raises `InputError`."""
    programs = batch.programs(request.files)
    _refuse_conflicts(request, is_batch=bool(programs))
    files: Files = {}
    wanted = renderings(request)
    outputs = filter(
        None, (*wanted, *request.exports, request.reduced_export, request.listing_file)
    )
    inputs = [*(programs or request.files), *filter(None, [request.world])]
    require_room(outputs, inputs)  # now, and not after a long search
    with remembering(files):
        if programs:
            report = batch.check_all(request, programs, files)
        elif request.ranges:
            report = sweep.find(request, files)
        elif request.init:
            report = starter.start(request, files)
        else:
            report = single.perform(request, files)
    try:
        contents = {path: render(report) for path, render in wanted.items()}
        written = write_files(contents, [*files, *_worlds(report)])
    except InputError as failure:
        return replace(report, faults=(*report.faults, *map(Fault, failure.diagnostics)))
    return replace(report, written=(*report.written, *written))


def _worlds(report: Report) -> list[Path]:
    """Other processes have read those of a class."""
    settings = (each.report.setting for each in report.submissions)
    return [setting.world for setting in settings if setting and setting.world]


def _refuse_conflicts(request: Request, *, is_batch: bool) -> None:
    worlds = {"--env": request.world, "--no-env": request.no_world, "--input": request.inputs}
    given = [option for option, value in worlds.items() if value]
    finds = ["--find"] * bool(request.ranges)
    explains = ["--explain"] * request.explain
    actions = request.action_arguments()
    if len(given) > 1:
        raise error("", f"{given[0]} and {given[1]} exclude each other")
    if request.init and (given or actions[1:] or request.has_properties):
        raise error("", "--init goes alone: it writes the world and the properties")
    if actions and (request.csv or request.junit) and not request.has_properties:
        raise error(
            "", f"with {actions[0]} and no property there is no verdict for --csv or --junit"
        )
    if finds and (misplaced := [*actions, *explains]):
        raise error("", f"--find and {misplaced[0]} exclude each other")
    if is_batch and (misplaced := [*finds, *actions, *explains]):
        raise error("", f"{misplaced[0]} takes one file, and not several or a folder")
    if request.scheduler and not (is_batch or finds):
        raise error("", "--scheduler shares out the checks of --find, or of several programs")
    names = {"--find": request.ranges, "--set": request.constants, "--param": request.unknowns}
    for one, other in combinations(names, 2):
        if both := set(names[one]).intersection(names[other]):
            raise error("", f"'{min(both)}' is given to both {one} and {other}")
