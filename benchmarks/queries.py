"""The time for each visited state: by kind of query, and as a model grows. All on one thread."""

import shutil
import tempfile
import time
from pathlib import Path

import click

import checker
from benchmarks.engine import their_search
from benchmarks.measure import print_header, print_row
from benchmarks.models import bridge, bridge_with_functions, fischer
from checker import formats
from checker.source import Source

OPTIONS = checker.Options(reduce=False, workers=1)
ALL = "E<> false"
GOES_ON = "P1.writing --> P1.waiting"


@click.command()
@click.option("--size", default=9, help="Of Fischer's protocol.")
@click.option("--largest", default=13, help="The largest size for the second table.")
def main(size: int, largest: int) -> None:
    _time(str(fischer(2)), ".tck", ALL)  # compiles the kernels
    print_header("Model and query", "Visited", "Time (s)", "µs a state")
    protocol = str(fischer(size))
    last = " && ".join([*(f"P{n}.waiting" for n in range(2, size + 1)), "P1.critical"])
    for name, query in {"all states": ALL, "with a trace": f"E<> {last}", GOES_ON: GOES_ON}.items():
        _row(f"fischer{size}, {name}", *_time(protocol, ".tck", query))
    if shutil.which("tck-liveness"):
        _row(f"fischer{size}, the same by `tck-liveness`", *_peer_liveness(size))
    trains = str(bridge(6))
    _row("bridge6, all states", *_time(trains, ".tck", ALL))
    _row("bridge6, A[] not deadlock", *_time(trains, ".tck", "A[] not deadlock"))
    _row("bridge6 with UPPAAL functions", *_time(bridge_with_functions(6), ".xta", ALL))
    for larger in range(size + 1, largest + 1):
        _row(f"fischer{larger}, all states", *_time(str(fischer(larger)), ".tck", ALL))


def _row(name: str, visited: int, seconds: float) -> None:
    print_row(name, f"{visited:,}", f"{seconds:.2f}", f"{seconds / visited * 1e6:.2f}")


def _time(text: str, suffix: str, query: str) -> tuple[int, float]:
    """With the building of tables, the analysis of cycles and the trace."""
    model = formats.parse_model(Source("model", text), suffix)
    queries = formats.parse_queries(Source("query", query), model.names)
    start = time.perf_counter()
    (result,) = checker.check(model.network, queries, OPTIONS)
    return result.stats.visited, time.perf_counter() - start


def _peer_liveness(size: int) -> tuple[int, float]:
    """TChecker looks for a cycle through a label, so P1 gets a copy of `writing` with no exit."""
    stays = "location:P1:stays{invariant:x1<=2 : labels:stays}\nedge:P1:writing:stays:tau\n"
    with tempfile.TemporaryDirectory() as scratch:
        model = Path(scratch, "stays.tck")
        model.write_text(f"{fischer(size)}{stays}")
        search = their_search(["tck-liveness", "-a", "couvscc", "-l", "stays", str(model)], 600)
    if search is None:
        raise click.ClickException("tck-liveness gave no answer")
    return search.visited, search.seconds


if __name__ == "__main__":
    main()
