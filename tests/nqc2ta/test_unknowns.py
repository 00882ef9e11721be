"""--param on the world of a program, where the fast engine decides boxes of values."""

from pathlib import Path

from checker.model.queries import Form
from checker.parametric.allowance import Allowance

FILES = {
    "doze.nqc": """\
task main()
{
    SetSensor(SENSOR_1, SENSOR_TOUCH);
    until (SENSOR_1 == 1)
        Wait(5);
    On(OUT_A);
}
""",
    "doze.env.xta": """\
const int TAP = 100, LONGEST = 400;
process Finger() {
    clock t;
    state start, up, down { t <= LONGEST }, gone;
    commit start;
    init start;
    trans
        start -> up { assign SENSOR_1 = 0; },
        up -> down { guard t >= 200; assign SENSOR_1 = 1, t = 0; },
        down -> gone { guard t >= TAP; assign SENSOR_1 = 0, t = 0; };
}
system Finger;
""",
}
NOTICED = "doze.nqc --query 'A[] Finger.gone and Finger.t > 100 imply OUT_A.on' --json"


def test_how_short_a_tap_may_be(nqc2ta):
    outcome = nqc2ta(f"{NOTICED} --param TAP --assume 'TAP <= LONGEST'")
    (result,) = outcome.json["results"]
    shortest, *_, longest = [n for n in range(999) if eval(result["constraint"], {"TAP": n})]
    assert (outcome.status, result["exact"], longest) == (1, True, 400)
    assert result["example"] == {"TAP": shortest - 1}
    assert [nqc2ta(f"{NOTICED} --set TAP={n}").status for n in (shortest - 1, shortest)] == [1, 0]


def test_values_at_which_the_world_stops_time_are_not_called_safe(nqc2ta):
    outcome = nqc2ta(f"{NOTICED} --param TAP --assume 'TAP >= 100'")
    (result,) = outcome.json["results"]
    assert (outcome.status, result["constraint"]) == (3, "TAP >= 100 and TAP <= 400")
    assert "can stop time" in outcome.out


def test_a_deadline_keeps_the_values_found_safe_when_time_runs_out(nqc2ta, monkeypatch):
    """As both bounds of the press, the unknown's failing values are found one at a time."""
    asked = []

    def check(allowance, question, most_seconds):
        asked.append(question.query.form)
        if asked.count(Form.WITHIN) > 5:
            allowance.seconds = 0
        return real_check(allowance, question, most_seconds)

    real_check = Allowance.check
    monkeypatch.setattr(Allowance, "check", check)
    Path("doze.env.xta").write_text(FILES["doze.env.xta"].replace("t <= LONGEST", "t <= TAP"))
    outcome = nqc2ta("doze.nqc --query 'Finger.down --> OUT_A.on within 200ms' --param TAP --json")
    (result,) = outcome.json["results"]
    assert outcome.status == 3
    assert [eval(result["constraint"], {"TAP": n}) for n in (20, 100)] == [False, True]


def test_the_shortest_time_of_a_part_stays_below_its_longest(nqc2ta):
    Path("w.toml").write_text('[[button]]\nsensor = 1\nmin_press = "100ms"\nmax_press = "0.3s"')
    line = "doze.nqc --env w.toml --query 'button.down --> OUT_A.on within 200ms'"
    (result,) = nqc2ta(f"{line} --param button.min_press --json").json["results"]
    assert result["constraint"] == "button.min_press >= 67 and button.min_press <= 300"
    assert [nqc2ta(f"{line} --set button.min_press={n}").status for n in (66, 67)] == [1, 0]
    refused = nqc2ta(f"{line} --param button.max_press")
    assert (refused.status, "--find button.max_press=" in refused.err) == (2, True)
