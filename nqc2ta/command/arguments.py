"""From a command line to a request."""

import re
from collections.abc import Sequence
from typing import Any

import click

from checker.options import Options, Tuning
from checker.source import error
from nqc2ta.command.options import SECTIONS
from nqc2ta.command.values import PATH
from nqc2ta.jobs.request import Request

NAME = "nqc2ta"
DESCRIPTION = """Check that a LEGO RCX program meets its deadlines, before you flash it.

FILE is an NQC program, an .rcx image, or a timed-automata model (.xml, .xta, .ta, .tck, .if).
With no property, a program gets the built-in checks. Several files, or a folder of programs,
give one table.

\b
  nqc2ta robot.nqc
  nqc2ta sort.nqc --check props.q
  nqc2ta bump.nqc --query 'SENSOR_1 == 1 --> !OUT_A.on within 50ms'
  nqc2ta bump.nqc --simulate --input SENSOR_1=0,1@500ms
  nqc2ta sort.nqc --check props.q --find CLEAR=20..90:5
  nqc2ta class/ --env belt.toml --check props.q --csv marks.csv
"""
STATUSES = """Exit status: 0 all satisfied, 1 not satisfied, 2 bad input, 3 undecided,
4 internal fault."""


class _SectionedCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        about = [self.params[-1], *filter(None, [self.get_help_option(ctx)])]
        sections: dict[str, Sequence[click.Parameter]] = {**SECTIONS, "About": about}
        for title, params in sections.items():
            records = filter(None, (param.get_help_record(ctx) for param in params))
            # One margin for all sections, and no note of an integer's range.
            rows = [
                (f"{usage:<24}", re.sub(r"\s*\[.*<=.*\]$", "", text)) for usage, text in records
            ]
            with formatter.section(title):
                formatter.write_dl(rows, col_max=24)


def _request(**given: Any) -> Request:
    fields = {name: value for name, value in given.items() if value is not None}
    timeout, memory, trace = (fields.pop(name, None) for name in ("timeout", "memory", "trace"))
    options = Options(
        reduce=not fields.pop("no_reduce"),
        workers=fields.pop("workers", None),
        observer=fields.pop("observer", None),
        tuning=frozenset(map(Tuning, fields.pop("tuning"))),
        order=fields.pop("order", None),
        trace=trace or "some",
        timeout=float(timeout) if timeout else None,
        memory=max(int(memory), 1) if memory else None,
    )
    return Request(**fields, all_traces=trace is not None, options=options)


_COMMAND = _SectionedCommand(
    NAME,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    callback=_request,
    params=[
        click.Argument(["files"], type=PATH, nargs=-1, required=True, metavar="FILE..."),
        *(option for options in SECTIONS.values() for option in options),
    ],
    help=DESCRIPTION,
    epilog=STATUSES,
)
click.version_option(package_name=NAME, prog_name=NAME)(_COMMAND)


def parse_arguments(arguments: Sequence[str]) -> Request | None:
    """None if click has answered by itself, as it does for --help."""
    # As in nqc, a file name belongs to -L only if it is attached.
    words = [re.sub(r"^-L(?=.)", "--listing-file=", word) for word in arguments]
    try:
        request = _COMMAND.main(words, NAME, standalone_mode=False)
    except click.UsageError as failure:
        message = " ".join(failure.format_message().split())
        raise error("", message, f"'{NAME} --help' lists the options") from None
    except click.Abort:
        raise KeyboardInterrupt from None
    return request if isinstance(request, Request) else None
