"""What goes with a finding, how it is silenced, and what happens when a search cannot finish."""

import pytest

from nqc2ta.findings import WorldError, search
from nqc2ta.report import Status
from tests.nqc2ta.findings.harness import inspected

RACE = """int total;
task main() { total = 0; start other; repeat (3) total += 1; }
task other() {
    repeat (3) total = 5 - total;
}"""
# Only a whole search can show that the second task always comes too late to do harm.
NO_RACE = RACE.replace("other() {", "other() { repeat (9) Wait(Random(5) + 2);")
FILES = {"loud.nqc": "task main() {\n  SetPower(OUT_A, 9);\n  On(OUT_A);\n}"}


def test_a_lost_update_is_told_with_its_values_and_the_other_task():
    (finding,) = inspected(RACE).findings
    assert "task 'other' can overwrite a change that task 'main'" in finding.message
    assert [(span.line, text) for span, text in finding.related] == [
        (2, "this change comes in between")
    ]
    *_, last, conclusion = finding.story.rows
    assert (last.who, last.span.line, conclusion.step) == ("other", 4, finding.message)
    assert any("total: 0 -> 1" in row.changes for row in finding.story.rows)


def test_only_the_motors_that_are_on_are_named():
    (finding,) = inspected(
        "task main() { On(OUT_A + OUT_C); start b; } task b() { On(OUT_B); Off(OUT_A); }"
    ).findings
    assert finding.message == "OUT_B and OUT_C are still on when the program ends"


def test_a_bad_index_is_named():
    (finding,) = inspected("int x, a[2]; task main() { x = 1; x -= 2; a[x] = 0; }").findings
    assert finding.message == "the index -1 is outside 'a', whose elements go from 0 to 1"


@pytest.mark.parametrize(
    ("lines", "left"),
    [
        ("SetPower(OUT_A, 9); // nqc2ta: ignore out-of-range", [4]),
        ("/* NQC2TA : Ignore overflow, out-of-range */\nSetPower(OUT_A, 9);", [5]),
        ("SetPower(OUT_A, 9); // a lamp, nqc2ta: ignore", [4]),
        ("SetPower(OUT_A, 9); // nqc2ta: ignore -- it is a lamp", [4]),
        ("SetPower(OUT_A, 9); // nqc2ta: ignore overflow", [3, 4]),
        ("// nqc2ta: ignore\n\nSetPower(OUT_A, 9);", [5, 6]),
    ],
)
def test_a_comment_silences_one_finding(lines, left):
    inspection = inspected(f"task main()\n{{\n{lines}\nSetPower(OUT_B, 8);\n}}")
    assert [each.span.line for each in inspection.findings] == left
    assert inspection.silenced == 2 - len(left)


@pytest.mark.parametrize("end", ["5 - total;", "total += 1; }"])
def test_either_side_of_a_race_can_be_silenced(end):
    inspection = inspected(RACE.replace(end, f"{end} // nqc2ta: ignore lost-update"))
    assert (inspection.findings, inspection.status) == ((), Status.SATISFIED)


def test_a_search_that_runs_out_is_not_passed_off_as_clean(monkeypatch):
    assert inspected(NO_RACE).status is Status.SATISFIED
    monkeypatch.setattr(search, "WORK_PER_SEARCH", -1)
    inspection = inspected(NO_RACE)
    assert inspection.status is Status.UNDECIDED
    assert inspection.unfinished[0].startswith("p.nqc:4:16: lost-update is neither shown nor ruled")
    assert inspected(NO_RACE, timeout=60).status is Status.SATISFIED


def test_a_random_run_can_stand_in_for_the_search(monkeypatch):
    monkeypatch.setattr(search, "WORK_PER_SEARCH", -1)
    (finding,) = inspected(RACE).findings
    assert finding.story.rows[-2].span.line == 4


def test_an_interrupt_keeps_what_is_known():
    def interrupt(_):
        raise KeyboardInterrupt

    inspection = inspected(RACE + "task idle() {}", on_progress=interrupt)
    assert [each.code for each in inspection.findings] == ["task-never-started"]
    assert "interrupted" in inspection.unfinished[0]


def test_a_world_that_stops_time_is_refused():
    stuck = "process P() { clock x; state s { x <= 5 }; init s; } system P;"
    with pytest.raises(WorldError, match="can stop time") as refusal:
        inspected("task main() { Wait(1); }", world=stuck)
    assert refusal.value.story.rows


def test_an_image_is_checked_like_its_source(nqc2ta):
    assert nqc2ta("loud.nqc --export loud.rcx").status == 0
    for file in ("loud.nqc", "loud.rcx"):
        outcome = nqc2ta(f"{file} --json")
        codes = {each["code"] for each in outcome.json["findings"]}
        assert (outcome.status, codes) == (1, {"out-of-range", "motor-left-on"})
