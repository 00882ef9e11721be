"""The engine beside TChecker: a full search of each model, with no reductions."""

import json
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import click

from benchmarks.measure import NQC2TA, measure, print_header, print_row
from benchmarks.models import FAMILIES, fischer

DEFAULT_MODELS = ("fischer:9", "ethernet:12", "bridge:6", "philosophers:7", "token_ring:11")
_ENOUGH_TO_WEIGH = 100_000  # states
FIGURES = ("Stored", "Search (s)", "Peak (MB)", "Bytes a state")


@dataclass(frozen=True)
class Search:
    stored: int
    visited: int
    seconds: float
    megabytes: float

    def cells(self, idle: "Search | None") -> tuple[str, ...]:
        """What a tool needs for a tiny model is not charged to the states."""
        growth = max(self.megabytes - (idle.megabytes if idle else 0), 0) * 2**20
        each = f"{growth / self.stored:.0f}" if self.stored >= _ENOUGH_TO_WEIGH else ""
        return f"{self.stored:,}", f"{self.seconds:.3f}", f"{self.megabytes:.0f}", each


@click.command()
@click.argument("models", nargs=-1)
@click.option("--patience", default=120.0, help="Seconds after which a search is stopped.")
@click.option("--peer", default="-a aLU-covreach", help="The options of tck-reach.")
def main(models: tuple[str, ...], patience: float, peer: str) -> None:
    """Each of MODELS is a .tck file, a folder of them, or a family and size such as fischer:9."""
    tck_reach = shutil.which("tck-reach")
    if not tck_reach:
        print("tck-reach is not on PATH, so only nqc2ta is timed.")

    def both(model: Path) -> list[Search | None]:
        command = ["tck-reach", *shlex.split(peer), str(model)]
        theirs = their_search(command, patience) if tck_reach else None
        return [our_search(model, patience), theirs]

    with tempfile.TemporaryDirectory() as scratch:
        tiny = Path(scratch, "tiny.tck")
        tiny.write_text(str(fischer(2)))
        our_search(tiny, 10 * patience)  # compiles the kernels
        idle = both(tiny)
        print_header("Model", *FIGURES, *(f"TChecker: {name}" for name in FIGURES), "Ratio")
        ratios = []
        for model in model_files(models or DEFAULT_MODELS, Path(scratch)):
            ours, theirs = both(model)
            ratio = theirs.seconds / ours.seconds if ours and theirs else None
            ratios += [ratio] if ratio else []
            cells = (*_cells(ours, idle[0]), *_cells(theirs, idle[1]))
            print_row(model.stem, *cells, f"{ratio:.1f}" if ratio else "")
    if ratios:
        print(f"\nGeometric mean where both finished: {geometric_mean(ratios):.1f} times as fast")


def _cells(search: Search | None, idle: Search | None) -> tuple[str, ...]:
    return search.cells(idle) if search else ("", "no answer", "", "")


def model_files(models: tuple[str, ...], scratch: Path) -> Iterator[Path]:
    for model in models:
        family, _, size = model.partition(":")
        if family in FAMILIES and size.isdigit():
            path = scratch / f"{family}{size}.tck"
            path.write_text(str(FAMILIES[family](int(size))))
            yield path
        elif Path(model).exists():
            yield from sorted(Path(model).glob("*.tck")) if Path(model).is_dir() else [Path(model)]
        else:
            raise click.UsageError(f"{model} is no file; the families are {', '.join(FAMILIES)}")


def our_search(model: Path, patience: float, *options: str) -> Search | None:
    """Of all states, on one thread unless the options say otherwise."""
    everything = ["--query", "E<> false", "--no-reduce", "--workers", "1", "--json"]
    run = measure([NQC2TA, model, *everything, *options], patience)
    if run.status not in (1, 3):
        return None
    stats = json.loads(run.output)["results"][0]["stats"]
    return Search(stats["stored"], stats["visited"], stats["search_seconds"], run.megabytes)


def their_search(command: list[str], patience: float) -> Search | None:
    run = measure(command, patience)
    if run.status != 0:
        return None
    figures = dict(line.split(maxsplit=1) for line in run.output.splitlines())
    stored, visited = (int(figures[f"{name}_STATES"]) for name in ("STORED", "VISITED"))
    return Search(stored, visited, float(figures["RUNNING_TIME_SECONDS"]), run.megabytes)


if __name__ == "__main__":
    main()
