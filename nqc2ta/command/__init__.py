"""The `nqc2ta` command: the only place that prints an answer or exits."""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

import click

from nqc2ta.command.arguments import parse_arguments
from nqc2ta.command.progress import Progress, announce_compiling
from nqc2ta.jobs.failures import reporting_failures
from nqc2ta.report import INTERRUPTED, Report, Status
from nqc2ta.report.lines import Line


def main() -> None:
    # Loading numba makes a million lasting objects. Looking for garbage among them, on the way
    # and again at exit, would take longer than most checks, as would starting numpy's threads.
    gc.set_threshold(1_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # The processes of a class must not import a `signal.py` that a student has handed in.
    os.environ["PYTHONSAFEPATH"] = "1"
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()  # if closed
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        status = Status.UNDECIDED
    with suppress(OSError):
        sys.stdout.close()  # or Python tries a broken pipe again at exit, and complains
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Prints the answer to a command line, and returns its exit status."""
    try:
        report = reporting_failures(lambda: _answer(arguments or ["--help"]))
    except KeyboardInterrupt:
        report = INTERRUPTED
    if report == Report():
        return Status.SATISFIED if arguments else Status.BAD_INPUT
    try:
        _print(report, as_document="--json" in arguments)
    except BrokenPipeError:
        pass
    except OSError as failure:
        _show([Line(f"nqc2ta: error: cannot print the answer: {failure.strerror}")], to_stderr=True)
        return Status.BAD_INPUT
    return report.status


def _answer(arguments: Sequence[str]) -> Report:
    """An empty report if there is no more to say, as after --help."""
    request = parse_arguments(arguments)
    if request is None:
        return Report()
    from nqc2ta.jobs.dispatch import carry_out  # only now, so that --help is quick

    with Progress(sys.stderr) as progress:
        options = replace(
            request.options, on_progress=progress.searching, on_compile=announce_compiling
        )
        return carry_out(replace(request, options=options, on_finished=progress.finished))


def _print(report: Report, *, as_document: bool) -> None:
    if as_document:
        from nqc2ta.report.document import as_json

        click.echo(as_json(report))
    else:
        from nqc2ta.report.text import fault_lines, report_lines

        _show(report_lines(report), to_stderr=False)
        _show(fault_lines(report), to_stderr=True)


def _show(lines: Iterable[Line], *, to_stderr: bool) -> None:
    styled = (
        click.style(line.text, fg=line.colour) if line.colour else line.text for line in lines
    )
    colour = False if os.environ.get("NO_COLOR") else None
    click.echo("".join(f"{line}\n" for line in styled), nl=False, err=to_stderr, color=colour)
