"""What each `--engine` setting and a second thread gain and cost."""

import tempfile
from pathlib import Path

import click

from benchmarks.engine import model_files, our_search
from benchmarks.measure import print_header, print_row
from checker.options import Tuning

DEFAULT_MODELS = ("fischer:10", "ethernet:12", "philosophers:7")


@click.command()
@click.argument("models", nargs=-1)
@click.option("--threads", is_flag=True, help="Compare only one thread with two.")
@click.option("--patience", default=20.0, help="Seconds after which a search is stopped.")
def main(models: tuple[str, ...], threads: bool, patience: float) -> None:
    """Each of MODELS is a .tck file, a folder of them, or a family and size such as fischer:9."""
    tuned = [("--engine", tuning.value) for tuning in Tuning]
    settings = [(), *([("--workers", "2")] if threads else tuned)]
    with tempfile.TemporaryDirectory() as scratch:
        files = list(model_files(models or DEFAULT_MODELS, Path(scratch)))
        our_search(files[0], 10 * patience, "--timeout", "1")  # compiles the kernels
        print_header("Setting", *(f"{file.stem}: stored, s, MB" for file in files))
        for setting in settings:
            searches = (our_search(file, patience, *setting) for file in files)
            cells = (
                f"{each.stored:,}, {each.seconds:.2f}, {each.megabytes:.0f}"
                if each
                else "no answer"
                for each in searches
            )
            print_row(f"`{' '.join(setting)}`" if setting else "default", *cells)


if __name__ == "__main__":
    main()
