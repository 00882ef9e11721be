"""Compares our compiler with the real nqc, which must be on the PATH.

python -m tests.nqc2ta.nqc_oracle FILE...        each file, for both targets
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from checker.source import InputError, Span
from nqc2ta.nqc import CompileOptions, compile_file
from nqc2ta.rcx.image import image_bytes, parse_image
from nqc2ta.rcx.listing import listing
from nqc2ta.rcx.opcodes import Target

needs_nqc = pytest.mark.skipif(
    shutil.which("nqc") is None, reason="nqc is not installed (Debian: apt install nqc)"
)


@dataclass
class Outcome:
    """The whole .rcx file, or else the first error and its line if that is in the user's text."""

    image: bytes | None = None
    message: str = ""
    line: int | None = None

    def __str__(self):
        if self.image is None:
            return f"line {self.line}: {self.message}\n"
        return listing(parse_image("image", self.image))


def by_nqc(path, options):
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "out.rcx")
        command = ["nqc", f"-T{options.target.value}", f"-O{output}"]
        command += ["-1"] if options.old_api else []
        command += [f"-D{name}={text}" for name, text in options.defines.items()]
        command += [f"-U{name}" for name in options.undefines]
        command += [f"-I{each}" for each in options.include_dirs]
        run = subprocess.run(
            [*command, path.name],
            cwd=path.parent,
            env={"PATH": os.environ["PATH"]},
            capture_output=True,
            timeout=60,
        )
        if run.returncode == 0:
            return Outcome(output.read_bytes())
    report = run.stderr.decode(errors="replace")
    first = re.search(r'# Error: (.*)\n(?:File "(.*)" ; line (\d+))?', report)
    if first is None:
        return Outcome(message=f"nqc ended with status {run.returncode}")
    return Outcome(message=first[1], line=None if first[2] in (None, "rcx.nqh") else int(first[3]))


def by_us(path, options):
    try:
        return Outcome(image_bytes(compile_file(path, options).image))
    except InputError as failure:
        first = failure.diagnostics[0]
        line = first.where.line if isinstance(first.where, Span) else None
        return Outcome(message=first.message, line=line)


def compare(path, options):
    """Whether nqc accepts the file, and how we differ from it, if at all."""
    theirs, ours = by_nqc(path, options), by_us(path, options)
    same = theirs.image == ours.image and theirs.line in (None, ours.line)
    return theirs.image is not None, None if same else f"nqc: {theirs}\nours: {ours}"


def assert_like_nqc(folder, text, options, accepted=True):
    path = folder / "program.nqc"
    path.write_text(text)
    nqc_accepts, difference = compare(path, options)
    assert difference is None, f"{text}\n{difference}"
    assert nqc_accepts == accepted, text


def main(names):
    counts = {"identical": 0, "rejected alike": 0, "different": 0}
    for name in names:
        for target in Target:
            accepted, difference = compare(Path(name).absolute(), CompileOptions(target))
            if difference:
                print(f"{name} for {target.value}\n{difference}")
            counts[
                "different" if difference else "identical" if accepted else "rejected alike"
            ] += 1
    print(counts)
    return bool(counts["different"])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
