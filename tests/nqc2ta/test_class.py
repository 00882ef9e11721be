"""Several programs at once, from the command and from Python."""

import csv
from pathlib import Path
from xml.etree import ElementTree

import pytest

import nqc2ta as library


def pulse(length):
    return f"task main() {{ On(OUT_A); Wait({length}); Off(OUT_A); }}\n"


FILES = {
    "class/ann.nqc": pulse(10),
    "class/bo.NQC": pulse(30),
    "class/cy.nqc": pulse("ten"),
    "class/._ann.nqc": "\0",
    "class/notes.txt": "",
    "empty/notes.txt": "",
    "p.q": "E<> OUT_A.on\nOUT_A.on --> !OUT_A.on within 200ms\n",
}
ANN, BO, CY = (str(Path("class", name)) for name in ("ann.nqc", "bo.NQC", "cy.nqc"))

pytestmark = pytest.mark.usefixtures("one_process")


def table(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8").splitlines()))


def test_a_broken_submission_stops_no_other(nqc2ta):
    outcome = nqc2ta("class --check p.q --csv marks.csv --junit marks.xml")
    rows = [line.split()[:3] for line in outcome.out.splitlines() if line.startswith("  class")]
    assert rows == [[ANN, "satisfied", "yes"], [BO, "NOT", "SATISFIED"], [CY, "bad", "input"]]
    assert f"\n{CY}:1:31: error: " in outcome.out
    assert outcome.status == 2

    marks = table("marks.csv")
    assert [row["verdict"] for row in marks] == ["satisfied", "not satisfied", "bad input"]
    assert [row["E<> OUT_A.on"] for row in marks] == ["satisfied", "satisfied", ""]
    assert 100 < float(marks[0]["worst: OUT_A.on --> !OUT_A.on within 200ms"]) < 120

    suites = ElementTree.parse("marks.xml").getroot()
    counts = [[each.get(key) for key in ("tests", "failures", "errors")] for each in suites]
    assert counts == [["2", "0", "0"], ["2", "1", "0"], ["1", "0", "1"]]
    assert "Wait(30)" in suites.find(".//failure").text


@pytest.mark.parametrize(
    ("files", "status", "count"),
    [("class/ann.nqc class/bo.NQC", 1, 2), ("class/a*.nqc", 0, 1), ("class/ann.nqc no.nqc", 2, 2)],
)
def test_files_are_listed_or_matched(nqc2ta, files, status, count):
    outcome = nqc2ta(f"{files} --check p.q --json")
    assert (outcome.status, len(outcome.json["submissions"])) == (status, count)


def test_what_is_undecided_is_no_success_in_junit(nqc2ta):
    nqc2ta("class/ann.nqc --query 'OUT_B.on --> OUT_A.on within 1s' --junit one.xml")
    assert ElementTree.parse("one.xml").find(".//testcase/error").get("type") == "undecided"


def test_names_stay_text(nqc2ta):
    Path("=1+1<&\x1b.nqc").write_text("task main() { <![CDATA[ \x1b }")
    outcome = nqc2ta("'=1+1<&\x1b.nqc' class/cy.nqc --check p.q --csv m.csv --junit m.xml")
    assert "\x1b" not in outcome.out
    assert [table("m.csv")[0][key][:5] for key in ("file", "notes")] == ["'=1+1"] * 2
    assert ElementTree.parse("m.xml").find("testsuite").get("name") == "=1+1<&?.nqc"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("empty --check p.q", "no .nqc file"),
        ("class --check missing.q", "cannot read"),
        ("class --check p.q --env missing.xta", "cannot read"),
        ("class/ann.nqc p.q", "after --check"),
        ("class --check p.q --simulate", "takes one file"),
        ("class --check p.q --find A=1..2", "takes one file"),
        ("--check p.q --csv class/ann.nqc class/bo.NQC class/cy.nqc", "must end in .csv"),
        ("class --check p.q --csv nowhere/marks.csv", "no such folder"),
        ("class --check p.q --env w.xml --junit w.xml", "that of an input"),
    ],
)
def test_a_mistake_of_the_teacher_is_told_before_any_check(nqc2ta, one_process, line, message):
    outcome = nqc2ta(line)
    assert (outcome.status, outcome.out, one_process) == (2, "", [])
    assert message in outcome.err


@pytest.mark.parametrize("file", ["class/ann.nqc", "class/bo.NQC", "class"])
def test_python_gets_what_the_command_prints(nqc2ta, file):
    answer, printed = library.check(file, properties="p.q"), nqc2ta(f"{file} --check p.q")
    assert (answer.status, f"{answer}\n") == (printed.status, printed.out)
    assert bool(answer) is (printed.status == 0)


def test_python_has_the_keys_of_the_document(nqc2ta):
    query = "OUT_A.on --> !OUT_A.on within 200ms"
    found = library.check("class/cy.nqc", query, find={"ten": range(10, 40, 20)})
    assert found["safe"] == [{"ten": 10}]
    assert library.check("class/cy.nqc", [query], defines={"ten": 10})["results"][0]["satisfied"]


def test_bad_input_is_raised_in_python(nqc2ta):
    with pytest.raises(library.InputError, match=r"cy\.nqc:1:31"):
        library.check("class/cy.nqc", "E<> true")
    with pytest.raises(library.InputError, match="no file"):
        library.check([], "E<> true")


def test_the_example_in_the_manual_runs(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    page = Path("docs/python.md").read_text(encoding="utf-8")
    exec(page.partition("```python")[2].partition("```")[0], {})
