"""Each code on faulty programs, on the same mended, and on look-alikes. See cases.nqc."""

import re
from pathlib import Path

import pytest

from nqc2ta.findings.catalogue import Code
from tests.nqc2ta.brick_harness import script
from tests.nqc2ta.findings.harness import inspected

TEXT = Path(__file__).with_name("cases.nqc").read_text(encoding="utf-8")
CASES = dict(part.split("\n", 1) for part in TEXT.split("\n//// ")[1:])
TAP = [((300, 400), "SENSOR_1 = 1, t = 0"), (30, "SENSOR_1 = 0")]
SHADES = [(0, "SENSOR_1 = 50"), (300, "SENSOR_1 = 48"), (330, "SENSOR_1 = 50")]
SETTINGS = {
    "fresh": {"fresh": True},
    "rcx-1.0": {"firmware": "rcx-1.0"},
    "tap": {"world": script(*TAP)},
    "taps": {"world": script(*TAP, *TAP)},
    "shades": {"world": script(*SHADES)},
}
WITHOUT_RUNS = {"out-of-range", "dead-code", "task-never-started"}


def findings(name, **more):
    setting = re.search(r"\[(.*)\]$", name)
    inspection = inspected(CASES[name], **SETTINGS[setting[1]] if setting else {}, **more)
    assert inspection.unfinished == ()
    return inspection.findings


def marks(program):
    return [
        (number, mark[2], mark[1] == "!")
        for number, line in enumerate(program.split("\n"), 1)
        if (mark := re.search(r"//([!?]) (\S+)", line))
    ]


def summary(found):
    return sorted((each.span.line, each.code, each.is_fault) for each in found)


@pytest.mark.parametrize("name", CASES)
def test_just_the_marked_lines_are_reported(name):
    found = findings(name)
    assert summary(found) == marks(CASES[name])
    for finding in found:
        is_plain_to_see = finding.code in WITHOUT_RUNS or re.search(
            "always comes out|no limit|the index 3 is outside", finding.message
        )
        assert finding.story or is_plain_to_see


@pytest.mark.parametrize("name", [name for name in CASES if "MENDED" in CASES[name]])
def test_the_mended_program_is_clean(name):
    assert summary(findings(name, defines=["MENDED"])) == []


def test_every_code_has_a_mended_case_and_a_section_in_the_manual():
    mended = [program for program in CASES.values() if "MENDED" in program]
    codes = set(map(str, Code))
    assert {code for program in mended for _, code, _ in marks(program)} == codes
    manual = (Path(__file__).parents[3] / "docs/findings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^### (\S+)", manual, re.MULTILINE)) == codes


@pytest.mark.parametrize(
    "name",
    [
        "a flag lock",
        "a flag lock that the timing keeps safe",
        "a value that is saved and restored",
        "starting a task hands the motor over",
        "a manoeuvre that ends at a sensor",
        "a task is stopped with its motor running",
        "a task reads before main has written",
        "an average of no readings",
        "a loop that goes one too far",
        "a signal that is over before the wait begins",
        "a tap during a doze [tap]",
    ],
)
def test_the_unreduced_search_agrees(name):
    assert summary(findings(name, reduce=False)) == marks(CASES[name])
