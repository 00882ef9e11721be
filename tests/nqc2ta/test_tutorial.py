"""The commands in the manual give what it shows, and the mended samples are right.

A block with a `title` is a file to write. In a `console` block, `...` stands for any text.
"""

import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(?P<kind>\w+)(?: title="(?P<file>.+?)")?\n(?P<text>.*?)^```', re.M | re.S)


def fits(shown, output):
    first, *pieces = re.split(r"\n?\.\.\.\n?", shown.strip("\n"))
    if not pieces:
        return output.strip("\n") == first
    rest = output.removeprefix(first)
    for piece in pieces[:-1]:
        _, found, rest = rest.partition(piece) if piece else ("", True, rest)
        if not found:
            return False
    return output.startswith(first) and rest.rstrip("\n").endswith(pieces[-1])


def test_output_fits_only_what_is_shown():
    assert fits("a\n...\nc ... e\n...\n", "a\nb\nc d e\nf\n")
    assert not any(fits(shown, "a\nb\nc\n") for shown in ("a\nb", "b...", "...b", "...c...b..."))


@pytest.mark.parametrize(
    "page", ["README.md", "docs/tutorial.md", "docs/worlds.md", "docs/parameters.md"]
)
def test_the_commands_give_what_the_page_shows(nqc2ta, one_process, page):
    shutil.copytree(ROOT / "samples", "samples")
    for block in BLOCK.finditer((ROOT / page).read_text(encoding="utf-8")):
        if block["file"]:
            Path(block["file"]).write_text(block["text"], encoding="utf-8")
        sessions = (
            re.split(r"^\$ ", block["text"], flags=re.M) if block["kind"] == "console" else []
        )
        for session in sessions[1:]:
            command, _, shown = session.partition("\n")
            program, _, arguments = command.partition(" ")
            if program == "cp":
                shutil.copy(*arguments.split())
                continue
            assert program == "nqc2ta"
            _, out, err = nqc2ta(arguments)
            assert fits(shown, out + err), f"$ {command}\n{out}{err}"


@pytest.mark.parametrize(
    "arguments",
    [
        "bumper.nqc --check bumper.q",
        "follower.nqc --check follower.q",
        "race.nqc --check race.q",
        "sort.nqc --check props.q --env sort.env.xta",
    ],
)
def test_a_mended_sample_has_its_properties(nqc2ta, monkeypatch, arguments):
    monkeypatch.chdir(ROOT / "samples")
    assert nqc2ta(arguments).status == 0
