"""States and time of whole checks, with no reduction, with each that applies, and with all."""

import time
from collections.abc import Iterator
from dataclasses import replace

import click

import checker
from benchmarks.measure import print_header, print_row
from benchmarks.observed_models import Case, breadth_first, fddi, pipeline, train_gate
from checker import formats
from checker.model.network import Network
from checker.model.queries import Query
from checker.model.reductions import Reduction
from checker.options import Options
from checker.source import Source

CASES = (
    train_gate(4),
    fddi(10),
    breadth_first(fddi(10)),
    breadth_first(fddi(16)),
    pipeline(6),
    pipeline(7),
)


@click.command()
@click.argument("names", nargs=-1)
@click.option("--patience", default=30.0, help="Seconds after which a search is stopped.")
def main(names: tuple[str, ...], patience: float) -> None:
    """Only the models whose names contain one of NAMES, if any are given."""
    options = Options(timeout=patience, workers=1)
    list(_rows(pipeline(1), replace(options, timeout=None)))  # loads the kernels
    print_header("Model", "Reductions", "Stored states", "Search (s)", "Whole check (s)")
    for case in CASES:
        if not names or any(name in case.name for name in names):
            for row in _rows(case, replace(options, order=case.order)):
                print_row(case.name, *row)


def _rows(case: Case, options: Options) -> Iterator[tuple[str, ...]]:
    def load() -> tuple[Network, list[Query]]:
        """Anew for each row, so that none profits from what another has analysed."""
        model = formats.parse_model(Source(case.name, case.text), ".xta")
        return model.network, formats.parse_queries(Source("query", case.query), model.names)

    used = {removal.reduction for removal in checker.removals(*load())}
    choices = {"none": replace(options, reduce=False)}
    for reduction in (each for each in Reduction if each in used):
        choices[reduction.value] = replace(options, reductions=frozenset([reduction]))
    for name, choice in (choices | {"all": options}).items():
        network, queries = load()
        start = time.perf_counter()
        (result,) = checker.check(network, queries, choice)
        seconds, stats = time.perf_counter() - start, result.stats
        if result.satisfied is False:
            raise click.ClickException(f"{case.name}: '{case.query}' should hold")
        over = "" if result.satisfied else "over "
        figures = f"{stats.stored:,}", f"{stats.search_seconds:.3f}", f"{seconds:.3f}"
        yield name, *(over + figure for figure in figures)


if __name__ == "__main__":
    main()
