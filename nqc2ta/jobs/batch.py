"""The job for a class: the same check of each of several programs."""

import glob
import os
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from checker.source import Files, error, read_source, remembering
from nqc2ta.jobs.failures import reporting_failures
from nqc2ta.jobs.parallel import share_out
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.subject import load, refuse_other_kinds
from nqc2ta.report import INTERRUPTED, Report, Submission


def programs(named: Sequence[Path]) -> list[Path]:
    """The programs of a class, or none if just one file is named."""
    found = list(dict.fromkeys(path for each in named for path in _expanded(each)))
    return [] if len(named) == 1 and found == list(named) else found


def _expanded(path: Path) -> Iterator[Path]:
    if os.path.isdir(path):
        inside = (each for each in path.rglob("*") if each.suffix.lower() == ".nqc")
        # macOS leaves `._name.nqc` beside each file of an archive.
        found = sorted(each for each in inside if not each.name.startswith("."))
        if not found:
            raise error(str(path), "there is no .nqc file in this folder")
        yield from found
    else:
        # The shells of Windows leave wildcards to the command.
        matches = [] if os.path.lexists(path) else sorted(glob.glob(str(path)))  # noqa: PTH207
        yield from map(Path, matches or [str(path)])


def check_all(request: Request, paths: Sequence[Path], files: Files) -> Report:
    """What is wrong with one program is in its own report. `files` are those being remembered."""
    for path in paths:
        refuse_other_kinds(path)
    for path in filter(None, (request.world, *request.property_files)):
        read_source(path)
    reports = dict.fromkeys(paths, INTERRUPTED)
    parts = []
    with suppress(KeyboardInterrupt):
        for path in paths:
            part, own_files = replace(request, files=(path,)), dict(files)
            loaded = reporting_failures(partial(_gather, part, own_files))
            if loaded.faults:
                reports[path] = loaded
            else:
                parts.append((part, own_files))
        with closing(share_out(request, parts)) as finished:
            for number, report in finished:
                reports[parts[number][0].file] = report
    return Report(submissions=tuple(Submission(*each) for each in reports.items()))


def _gather(request: Request, files: Files) -> Report:
    """A cluster needs every file sent along, and only loading a program shows which those are."""
    with remembering(files):
        return Report(model=load(request, files).searched if request.scheduler else None)
