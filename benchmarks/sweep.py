"""How much longer a sweep takes than one check."""

from statistics import median

import click

from benchmarks.measure import NQC2TA, measure, print_header, print_row
from benchmarks.whole_runs import PATIENCE_SECONDS, SAMPLE


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--find", default="CLEAR=35..45", help="The range to sweep.")
@click.option("--runs", type=click.IntRange(1), default=3, help="The median of these counts.")
@click.argument("check", nargs=-1)
def main(find: str, runs: int, check: tuple[str, ...]) -> None:
    """CHECK is the arguments of one check, by default the sample's."""
    one = [str(NQC2TA), *(check or SAMPLE)]
    measure(one, PATIENCE_SECONDS)  # fills the caches
    pairs = [
        [measure(command, PATIENCE_SECONDS) for command in (one, [*one, "--find", find])]
        for _ in range(runs)
    ]
    single, swept = (median(run.seconds for run in each) for each in zip(*pairs, strict=True))
    print_header("Sweep", "Exit", "One check (s)", "The sweep (s)", "Ratio")
    print_row(find, pairs[0][1].status, f"{single:.2f}", f"{swept:.2f}", f"{swept / single:.1f}")


if __name__ == "__main__":
    main()
