"""The command line's options."""

import re
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from checker.options import Options
from checker.source import error
from nqc2ta.jobs.request import Request

NAME = "nqc2ta"
EXAMPLES = """\b
Examples:
  nqc2ta sort.nqc --simulate
  nqc2ta sort.nqc --check props.q
  nqc2ta bump.nqc --query 'SENSOR_1 == 1 --> !OUT_A.on within 50ms'
  nqc2ta sort.nqc --export sort.xml
  nqc2ta model.xml

\b
Exit status: 0 all satisfied, 1 not satisfied, 2 bad input,
3 undecided, 4 internal fault.
"""


class Quantity(click.ParamType[Fraction]):
    """A positive number and one of `units`, which is the first of them if it is left out."""

    def __init__(self, name: str, **units: int) -> None:
        self.name = name
        self.units = units

    def convert(self, value: Any, param: Any, ctx: Any) -> Fraction:
        match = re.fullmatch(r"(\d{0,12}\.?\d{1,12})\s*([a-z]*)", str(value).strip().lower())
        if match and Fraction(match[1]):
            # A prefix names a unit too, so that 2G is 2GB.
            for unit, size in self.units.items():
                if unit.lower().startswith(match[2]):
                    return Fraction(match[1]) * size
        units = " or ".join(self.units)
        raise click.BadParameter(f"{value!r} is not a positive number of {units}", ctx, param)


PATH = click.Path(path_type=Path, readable=False)


@click.command(epilog=EXAMPLES, context_settings={"help_option_names": ["-h", "--help"]})
@click.argument("file", type=PATH)
@click.option(
    "--check",
    "property_files",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Check the properties in a .q file.",
)
@click.option(
    "--query", "queries", multiple=True, metavar="TEXT", help="Check a property; repeatable."
)
@click.option(
    "--simulate", is_flag=True, help="Run once, with random choices, and show what happens."
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=Request.seed,
    metavar="N",
    help="Another number gives another simulated run.",
)
@click.option(
    "--duration",
    type=Quantity("time", ms=1, s=1000, min=60_000),
    default=Request.duration,
    help="How long the simulated run lasts. Default: 10s.",
)
@click.option(
    "--env",
    "world",
    type=PATH,
    metavar="FILE",
    help="The world around the brick. Default: sort.env.xta or .xml beside sort.nqc.",
)
@click.option("--no-env", "no_world", is_flag=True, help="Use no world: sensors may do anything.")
@click.option(
    "--firmware",
    metavar="NAME",
    help="rcx-2.0 (default), rcx-1.0 or ecrts2000.",
)
@click.option("--fresh", is_flag=True, help="Assume that no earlier run has left values behind.")
@click.option("-D", "defines", multiple=True, metavar="NAME[=VALUE]", help="Define a macro.")
@click.option("-U", "undefines", multiple=True, metavar="NAME", help="Undefine a macro.")
@click.option(
    "-I",
    "include_dirs",
    type=PATH,
    multiple=True,
    metavar="FOLDER",
    help="Look here too for included files.",
)
@click.option(
    "-T", "target", metavar="RCX|RCX2", help="Compile for this target. Default: the firmware's."
)
@click.option("-1", "old_api", is_flag=True, help="Use the API of NQC 1.x.")
@click.option(
    "-L", "listing", is_flag=True, help="List the bytecode; -LFILE writes the list to FILE."
)
@click.option("--listing-file", type=PATH, hidden=True)
@click.option(
    "--export",
    "exports",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Write the model as .xml, .xta, .tck or .dot, or the bytecode as .rcx.",
)
@click.option(
    "--export-reduced",
    "reduced_export",
    type=PATH,
    metavar="FILE",
    help="Write the over-approximation that is searched for the given properties.",
)
@click.option("--no-reduce", is_flag=True, help="Search the model as it stands, with no shortcuts.")
@click.option(
    "--trace",
    type=click.Choice(["some", "shortest", "fastest"]),
    help="Which run to show. Also shows those of satisfied properties.",
)
@click.option(
    "--order", type=click.Choice(["bfs", "dfs", "random"]), help="The order of the search."
)
@click.option(
    "--timeout",
    type=Quantity("time", s=1, min=60, h=3600),
    help="Give up after this time, such as 30s or 5min.",
)
@click.option(
    "--memory",
    type=Quantity("size", MB=2**20, GB=2**30),
    help="Give up at this size, such as 500MB. Default: half of the machine's memory.",
)
@click.option(
    "--json", is_flag=True, expose_value=False, help="Print one JSON document instead of text."
)
@click.version_option(package_name=NAME, prog_name=NAME)
def _request(
    no_reduce: bool,
    trace: Any,
    order: Any,
    timeout: Fraction | None,
    memory: Fraction | None,
    **fields: Any,
) -> Request:
    """Check that a LEGO RCX program meets its deadlines, before you flash it.

    FILE is an NQC program, an .rcx image, or a timed-automata model (.xml, .xta, .ta, .tck).
    """
    if fields["world"] and fields["no_world"]:
        raise click.UsageError("--env and --no-env exclude each other")
    options = Options(
        reduce=not no_reduce,
        order=order,
        trace=trace or "some",
        timeout=float(timeout) if timeout else None,
        memory=int(memory) if memory else None,
    )
    return Request(**fields, all_traces=trace is not None, options=options)


def parse_arguments(arguments: Sequence[str]) -> Request | None:
    """None if click has answered by itself, as it does for --help."""
    # As in nqc, a file name belongs to -L only if it is attached.
    words = [re.sub(r"^-L(?=.)", "--listing-file=", word) for word in arguments]
    try:
        request = _request.main(words, NAME, standalone_mode=False)
    except click.UsageError as failure:
        message = " ".join(failure.format_message().split())
        raise error("", message, f"'{NAME} --help' lists the options") from None
    return request if isinstance(request, Request) else None
