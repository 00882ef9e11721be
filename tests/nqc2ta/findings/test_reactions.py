"""The figures for each sensor are bounds: never below what the model checker finds, and near it."""

import pytest

from tests.nqc2ta.brick_harness import response, script
from tests.nqc2ta.findings.harness import inspected

START = "int seen; task main() { seen = 0; SetSensor(SENSOR_1, SENSOR_TOUCH); On(OUT_A); "
STOPPERS = {
    "poll": START + "until (SENSOR_1 == 1); Off(OUT_A); }",
    "doze": START + "while (SENSOR_1 == 0) Wait(8); Off(OUT_A); }",
    "counted loop": START + "while (SENSOR_1 == 0) repeat (3) Wait(2); Off(OUT_A); }",
    "timer": START + "while (!SENSOR_1) { ClearTimer(0); until (Timer(0) > 1); } Off(OUT_A); }",
    "either": START + "until (SENSOR_1 == 1 || seen == 5); Wait(5); Off(OUT_A); }",
    "copy": START + "do { seen = SENSOR_1; } while (seen == 0); Off(OUT_A); }",
    "relay": START + "start brake; while (true) seen = SENSOR_1; }"
    "task brake() { while (seen == 0) Wait(3); Off(OUT_A); }",
    "start": START + "until (SENSOR_1 == 1); start brake; } task brake() { Off(OUT_A); }",
}


def reaction(program, **settings):
    return inspected(program, **settings).reactions[0]


@pytest.mark.parametrize("firmware", ["rcx-2.0", "rcx-1.0"])
@pytest.mark.parametrize("name", STOPPERS)
def test_the_worst_delay_bounds_the_exact_one(name, firmware):
    press = script(((100, 500), "SENSOR_1 = 1"))
    _, exact = response(
        STOPPERS[name], "SENSOR_1 == 1", "!OUT_A.on", world=press, firmware=firmware
    )
    assert exact <= reaction(STOPPERS[name], firmware=firmware).worst_delay <= exact * 1.3 + 15


@pytest.mark.parametrize("name", ["poll", "doze", "counted loop", "timer"])
def test_the_shortest_pulse_is_seen_and_a_much_shorter_one_is_not(name):
    def is_missed(length):
        tap = script(((100, 400), "SENSOR_1 = 1, t = 0"), (length, "SENSOR_1 = 0"))
        inspection = inspected(STOPPERS[name], world=tap)
        assert inspection.unfinished == ()
        return any(each.code == "missed-input" for each in inspection.findings)

    pulse = int(reaction(STOPPERS[name]).shortest_pulse)
    assert not is_missed(pulse)
    assert is_missed(pulse * 3 // 4 - 7)


def test_a_wait_for_another_sensor_leaves_no_bound():
    found = reaction(
        START + "SetSensor(SENSOR_2, SENSOR_TOUCH); while (true) {\n"
        "if (SENSOR_1 == 1) Toggle(OUT_A);\nuntil (SENSOR_2 == 1); } }"
    )
    assert (found.shortest_pulse, found.worst_delay) == (None, None)
    assert "during the loop on line 3" in found.explanation


def test_the_longest_pause_is_named():
    found = reaction(START + "while (true) { until (SENSOR_1 == 1); Toggle(OUT_A);\nWait(50); } }")
    assert 500 < found.shortest_pulse < 540
    assert "line 2 holds it up most" in found.explanation


def test_a_motor_that_runs_anyway_is_no_reaction():
    found = reaction(START + "while (true) { if (SENSOR_1 == 1) PlaySound(0); Toggle(OUT_A); } }")
    assert found.shortest_pulse and found.worst_delay is None


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if (SENSOR_1) Off(OUT_A);", "not read over and over"),
        ("SetSensor(SENSOR_1, SENSOR_PULSE); until (SENSOR_1 > 3);", "the firmware counts"),
        ("SetEvent(0, SENSOR_1, EVENT_TYPE_PRESSED); monitor (1) { Wait(9); }", "only events"),
    ],
)
def test_a_sensor_that_is_not_polled_has_no_shortest_pulse(body, words):
    found = reaction(START + body + "}")
    assert found.shortest_pulse is None and words in found.explanation
