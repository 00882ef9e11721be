"""Timing a command, and printing a table of such figures."""

import os
import platform
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

NQC2TA = Path(sys.executable).with_name("nqc2ta")
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


@dataclass(frozen=True)
class Measurement:
    """`status` is negative if the command was stopped."""

    seconds: float
    megabytes: float
    status: int
    output: str


def measure(
    command: Sequence[str | Path],
    patience: float,
    folder: Path | None = None,
    settings: Mapping[str, str] | None = None,
) -> Measurement:
    # An installed package has its bytecode cached.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **(settings or {})}
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdout=output, stderr=subprocess.DEVNULL
        )
        alarm = threading.Timer(patience, process.kill)
        alarm.daemon = True
        alarm.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        alarm.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        megabytes = usage.ru_maxrss * MAXRSS_BYTES / 2**20
        return Measurement(seconds, megabytes, process.returncode, output.read())


def print_header(*columns: str) -> None:
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells: object) -> None:
    """In Markdown, and at once, since the next row may take minutes."""
    print("|", " | ".join(str(cell).replace("|", r"\|") for cell in cells), "|", flush=True)
