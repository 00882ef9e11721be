"""Answers say what is so: none holds for a hollow reason, or can be taken for another."""

from pathlib import Path

import pytest

FILES = {
    "once.nqc": """\
#define EYE SENSOR_1
int n;
sub rest() { Wait(10); }
task main() {
    SetSensor(EYE, SENSOR_LIGHT);
    // off we go
    OnFwd(OUT_A);
    rest();
}
""",
    "tap.nqc": "task main() { SetSensor(SENSOR_1, SENSOR_TOUCH); until (SENSOR_1); On(OUT_A); }",
    "tap.env.toml": '[[button]]\nsensor = 1\nmin_press = "50ms"',
    "belt.toml": """\
[[conveyor]]
motor = "A"
sensor = 1
bare = 45
bricks = { blue = 25 }
seen_for = "100ms"
min_gap = "800ms"
""",
    "alias.xta": "process W() { state a; init a; trans a -> a { assign EYE = 1; }; } system W;",
    "stuck.xta": "process W() { clock t; state a { t <= 5 }; init a; } system W;",
    "counts.xta": """\
int[0, 2] k;
process W() {
    clock t; state a { t <= 5 }; init a; trans a -> a { guard t == 5; assign k++, t = 0; };
}
system W;
""",
    "pair.toml": '[[brick]]\nname = "a"\n[[brick]]\nname = "b"',
    "m.xta": """\
const int D = 5;
clock x; int[0, 1] n;
process P() { state a { x < D }, b; init a; trans a -> b { guard x > 3; }; }
system P;
""",
}


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("--query 'A[] main.line != 6'", "no instruction on line 6"),
        ("--query 'E<> 99 == main.line'", "the nearest is on line 9"),
        ("--query 'A[] Timer(0) < 2s'", "'Timer(0)' does not count milliseconds"),
        ("--query 'A[] 50ms >= n'", "'n' does not count milliseconds"),
        ("--query 'EYE = 1 --> OUT_A.on'", "to compare, write '=='"),
        ("--env belt.toml --query 'A[] not conveyor.missorted'", "'conveyor' has no arm"),
        ("--env pair.toml --query 'A[] b.main.line != 6'", "no instruction on line 6"),
        ("--env counts.xta --query 'A[] n == 0'", "'k' would be 3, outside its range"),
        ("--input EYE=500@20ms --query 'A[] n == 0'", "'SENSOR_1' would be 500"),
        ("--env alias.xta", "write SENSOR_1"),
        ("--env stuck.xta --simulate", "the world can stop time"),
    ],
)
def test_what_would_mislead_is_refused(nqc2ta, arguments, said):
    status, _, err = nqc2ta(f"once.nqc {arguments}")
    assert (status, said in err) == (2, True), err


def test_lines_with_code_and_times_can_be_asked_about(nqc2ta):
    asked = ("main.line == 0", "main.line == 3", "main.line == 7 and time < 1s")
    assert nqc2ta("once.nqc " + " ".join(f"--query 'E<> {each}'" for each in asked)).status == 0


def test_a_run_that_comes_to_rest_shows_no_loop_and_no_wait(nqc2ta):
    (result,) = nqc2ta("once.nqc --query 'A<> OUT_B.on' --json").json["results"]
    remarks = [row["step"] for row in result["trace"] if not row["who"]]
    assert remarks == ["nothing more changes, for ever"]


def test_an_extreme_tells_no_bound_from_no_state(nqc2ta):
    asked = ("sup: x", "sup{n == 1}: x", "sup{P.a}: x", "sup: n")
    results = nqc2ta("m.xta --json " + " ".join(f"--query '{q}'" for q in asked)).json["results"]
    assert [(each["value"], each["triggered"], each["explanation"]) for each in results] == [
        (None, True, "the least upper bound: unbounded"),
        (None, False, "there is no value, since the condition in braces never holds"),
        (5, True, "the least upper bound: 5"),
        (0, True, "the greatest value: 0"),
    ]


def test_an_answer_for_assumed_values_says_so(nqc2ta):
    document = nqc2ta("m.xta --param D --assume 'D == 2' --query 'A[] P.a' --json").json
    assert document["results"][0]["explanation"].endswith("that are assumed: D == 2")
    assert "D == 2" in document["assumptions"]


def test_the_hint_does_not_point_to_a_world_that_is_ignored(nqc2ta):
    out = nqc2ta("tap.nqc --no-env --query 'SENSOR_1 --> OUT_A.on within 1s'").out
    assert "check in a world that has this" in out
    assert "only 0.00 ms" not in out


def test_a_script_is_not_called_a_world(nqc2ta):
    out = nqc2ta("tap.nqc --input SENSOR_1=1@20ms --simulate --duration 50ms").out
    assert out.startswith("tap.nqc on firmware rcx-2.0, with the inputs of --input")


def test_a_listing_replaces_no_source(nqc2ta):
    assert nqc2ta("once.nqc -Ltap.nqc").status == 2
    assert Path("tap.nqc").read_text() == FILES["tap.nqc"]
