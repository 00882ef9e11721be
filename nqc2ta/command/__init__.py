"""The `nqc2ta` command: the only place that prints an answer or exits."""

import gc
import io
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

import click

from checker.source import Diagnostic, InputError
from nqc2ta.command.arguments import parse_arguments
from nqc2ta.command.progress import Progress
from nqc2ta.report import Fault, Report, Status
from nqc2ta.report.document import as_json
from nqc2ta.report.lines import Line
from nqc2ta.report.text import fault_lines, report_lines


def main() -> None:
    # Loading numba makes a million lasting objects. Looking for garbage among them, on the way
    # and again at exit, would take longer than most checks, as would starting numpy's threads.
    gc.set_threshold(1_000_000)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: Sequence[str]) -> int:
    """Prints the answer to a command line, and returns its exit status."""
    report = _answer(arguments or ["--help"])
    if report is None:
        return Status.SATISFIED if arguments else Status.BAD_INPUT
    with suppress(BrokenPipeError):
        if "--json" in arguments:
            click.echo(as_json(report))
        else:
            _show(report_lines(report), to_stderr=False)
            _show(fault_lines(report), to_stderr=True)
    return report.status


def _answer(arguments: Sequence[str]) -> Report | None:
    """None if there is no more to say, as after --help."""
    try:
        request = parse_arguments(arguments)
        if request is None:
            return None
        from nqc2ta.jobs.job import perform  # only now, so that --help is quick

        with Progress(sys.stderr) as progress:
            return perform(request, progress)
    except InputError as failure:
        return Report(faults=tuple(map(Fault, failure.diagnostics)))
    except KeyboardInterrupt:
        return _failed(Status.UNDECIDED, "interrupted")
    except MemoryError:
        return _failed(Status.UNDECIDED, "the machine ran out of memory")
    except Exception as failure:
        if os.environ.get("NQC2TA_TRACEBACK"):
            raise
        hint = "this is a bug in nqc2ta; set NQC2TA_TRACEBACK=1 to see where"
        return _failed(Status.INTERNAL_FAULT, f"internal fault: {failure!r}", hint)


def _failed(status: Status, message: str, hint: str | None = None) -> Report:
    return Report(faults=(Fault(Diagnostic("", message, hint), status=status),))


def _show(lines: Iterable[Line], *, to_stderr: bool) -> None:
    styled = (
        click.style(line.text, fg=line.colour) if line.colour else line.text for line in lines
    )
    colour = False if os.environ.get("NO_COLOR") else None
    click.echo("".join(f"{line}\n" for line in styled), nl=False, err=to_stderr, color=colour)
