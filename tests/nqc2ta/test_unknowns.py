"""--param on the world of a program, where the fast engine decides boxes of values."""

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
