"""The job of --init: a world and properties to start from."""

import os

from checker.source import Files, error
from nqc2ta.extract.parts.starter import starter_files
from nqc2ta.jobs.output import write_files
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.subject import ProgramSubject, load
from nqc2ta.report import Report


def start(request: Request, files: Files) -> Report:
    subject = load(request, files)
    if not isinstance(subject, ProgramSubject):
        raise error(str(request.file), "--init applies to programs, not to models")
    texts = starter_files(request.file, subject.compilation)
    for path in filter(os.path.lexists, (*texts, *subject.reserved)):
        hint = "--init replaces no world and no properties; move the file away first"
        raise error(str(path), "this file is there already", hint)
    written = write_files(texts, inputs=())
    (properties,) = (path for path in written if path.suffix == ".q")
    advice = f"edit them, then run:  {request.command('--check', str(properties))}"
    return Report(subject.setting, written=written, advice=advice)
