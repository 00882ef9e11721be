"""Times two questions that make sense of any program, on a whole folder of them."""

import json
import sys
from pathlib import Path
from statistics import median

import click

from benchmarks.measure import NQC2TA, measure, print_header, print_row

QUERIES = ("response: OUT_A.on --> !OUT_A.on", "A[] !(OUT_A.fwd and OUT_C.rev)")
BAD_INPUT = 2


@click.command()
@click.argument("folder", type=click.Path(True, file_okay=False, path_type=Path))
@click.option("--pattern", default="**/*.nqc", show_default=True, help="The files to check.")
@click.option("--timeout", default=20.0, show_default=True, help="Seconds for each question.")
def main(folder: Path, pattern: str, timeout: float) -> None:
    """Asks both questions of each program under FOLDER that compiles, with no world."""
    yardstick = median(
        measure([sys.executable, "-c", "import numba"], 60).seconds for _ in range(3)
    )
    print_header("Program", "Query", "Answer", "Time (s)")
    times, undecided = [], 0
    for program in sorted(folder.glob(pattern)):
        for query in QUERIES:
            options = ["--no-env", "--json", "--timeout", f"{timeout:g}", "--query", query]
            run = measure([NQC2TA, program, *options], 3 * timeout + 60)
            if run.status == BAD_INPUT:
                print_row(program.relative_to(folder), query, "refused", "")
                break
            answer = _answer(run.output)
            times.append(run.seconds)
            undecided += answer is None
            print_row(program.relative_to(folder), query, answer or "undecided", f"{times[-1]:.2f}")
    if not times:
        raise click.ClickException(f"no program that compiles matches {folder / pattern}")
    print(f"\n{len(times) - undecided} of {len(times)} decided.", end=" ")
    print(
        f"Median {median(times):.2f} s, longest {max(times):.2f} s, import numba {yardstick:.2f} s."
    )


def _answer(output: str) -> str | None:
    results = json.loads(output or "{}").get("results") or [{}]
    if results[0].get("triggered") is False:
        return "never triggered"
    return {True: "satisfied", False: "not satisfied"}.get(results[0].get("satisfied"))


if __name__ == "__main__":
    main()
