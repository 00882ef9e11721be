"""How long a user waits: whole commands, each timed beside `python -c "import numba"`."""

import csv
import shlex
import sys
import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.measure import NQC2TA, measure, print_header, print_row

ROOT = Path(__file__).parent.parent
SAMPLE = ["samples/sort.nqc", "--check", "samples/props.q"]
YARDSTICK = [sys.executable, "-c", "import numba"]
PATIENCE_SECONDS = 120


@click.command()
@click.argument("table", required=False, type=click.Path(True, dir_okay=False, path_type=Path))
@click.argument("groups", nargs=-1)
@click.option("--runs", type=click.IntRange(1), default=3, help="The median of these counts.")
@click.option("--first-run/--no-first-run", default=True, help="Time the kernels' compilation.")
def main(table: Path | None, groups: tuple[str, ...], runs: int, first_run: bool) -> None:
    """Times the sample, and the cases of TABLE that are in GROUPS, or all if none is named.

    TABLE is tab-separated, with the columns group, model, options and query.
    """
    measure([NQC2TA, *SAMPLE], PATIENCE_SECONDS, ROOT)  # fills the caches
    print_header("Command", "Exit", "Time (s)", "import numba (s)", "Ratio", "Peak (MB)")
    _compare(SAMPLE, ROOT, runs)
    if table:
        for arguments in _cases(table, groups):
            _compare(arguments, table.parent, runs)
    if first_run:
        with tempfile.TemporaryDirectory() as empty:
            caches = {"NUMBA_CACHE_DIR": empty, "XDG_CACHE_HOME": empty}
            first = measure([NQC2TA, *SAMPLE], 10 * PATIENCE_SECONDS, ROOT, caches)
        figures = f"{first.seconds:.1f} s, {first.megabytes:.0f} MB, exit {first.status}"
        print(f"\nThe sample with empty caches, as on the first run: {figures}")


def _cases(table: Path, groups: tuple[str, ...]) -> list[list[str]]:
    with table.open(newline="", encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [
        [row["model"], *shlex.split(row["options"]), *(["--query", query] if query else [])]
        for row in rows
        if not groups or row["group"] in groups
        for query in [row["query"]]
    ]


def _compare(arguments: list[str], folder: Path, runs: int) -> None:
    """The two commands alternate, so that a busy machine slows both alike."""
    ours, yardsticks = [], []
    for _ in range(runs):
        ours.append(measure([NQC2TA, *arguments], PATIENCE_SECONDS, folder))
        yardsticks.append(measure(YARDSTICK, PATIENCE_SECONDS))
    seconds, yardstick = (median(run.seconds for run in each) for each in (ours, yardsticks))
    print_row(
        f"`{shlex.join(arguments)}`",
        ours[0].status if ours[0].status >= 0 else "stopped",
        f"{seconds:.2f}",
        f"{yardstick:.2f}",
        f"{seconds / yardstick:.1f}",
        f"{max(run.megabytes for run in ours):.0f}",
    )


if __name__ == "__main__":
    main()
