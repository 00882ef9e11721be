"""The IF samples, through the command."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[2] / "samples"
FILES = {
    name: (SAMPLES / name).read_text(encoding="utf-8")
    for name in ("abp.if", "abp_faulty.if", "abp.q", "lift.if", "lift.q")
}
FILES["cellar.if"] = FILES["lift.if"].replace("if goal > 0", "if goal > 0 or N > 6 and goal = 0")
FILES["short.if"] = FILES["abp.if"].replace(":lossy", ":lossy :bound 2")


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_the_alternating_bit_protocol(nqc2ta, direction):
    proved = nqc2ta(f"abp.if --check abp.q --direction {direction}")
    contents = "back can hold: ack(false)* ack(true)* + ack(true)* ack(false)*"
    assert (proved.status, proved.out.count(contents)) == (0, direction == "forward")
    broken = nqc2ta(f"abp_faulty.if --check abp.q --direction {direction}")
    assert (broken.status, "undecided" in broken.out) == (1, False)
    assert "forth[0]: empty -> frame(" in broken.out
    assert "waiting -> lost" in broken.out


def test_the_lift_with_any_number_of_floors(nqc2ta):
    assert nqc2ta("lift.if --check lift.q").status == 0
    broken = nqc2ta("cellar.if --check lift.q --json")
    result = broken.json["results"][0]
    assert (broken.status, result["constraint"], result["example"]) == (1, "N <= 6", {"N": 7})
    assert result["trace"]


def test_a_bounded_system_may_be_asked_anything(nqc2ta):
    assert nqc2ta("short.if --check abp.q --query 'A[] not deadlock' --export a.xta").status == 0
    assert nqc2ta("short.if --query 'User.waiting --> User.served'").status == 1
    assert nqc2ta("lift.if --set N=3 --query 'sup: floor' --json").json["results"][0]["value"] == 3


def test_what_else_can_be_done_with_unbounded_channels(nqc2ta):
    assert nqc2ta("abp.if --simulate --duration 5").status == 0
    assert nqc2ta("abp.if --export a.aut").status == 0
    assert "back = ack(false)*" in Path("a.scf").read_text()
    for refused in ("--export a.xml", "--check abp.q --export-reduced a.xta"):
        outcome = nqc2ta(f"abp.if {refused}")
        assert (outcome.status, "unbounded channels" in outcome.err) == (2, True)
