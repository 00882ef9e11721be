"""The model contains what was observed on the real firmware, and is not much wider.

Figures are in milliseconds, from the probes that the firmware files cite.
"""

import pytest

from nqc2ta.extract.firmware import TICKS_PER_MS, Firmware
from tests.nqc2ta.brick_harness import holds, response, script

OLD, NEW = "rcx-1.0", "rcx-2.0"
PRESS = script((0, "SENSOR_1 = 0"), ((200, 400), "SENSOR_1 = 1"))


def assert_contains_tightly(modelled, observed):
    (best, worst), (least, most) = modelled, observed
    assert least * 0.9 - 4 <= best <= least
    assert most <= worst <= most * 1.12 + 7


def fetch_to_fetch(statement, firmware, before="", others=0, other_task="while (true) k++;"):
    """`main.line` is 3 from the fetch of the statement's last bytecode until main's next fetch."""
    starts = "".join(f"start t{n}; " for n in range(others))
    tasks = "".join(f"task t{n}() {{ {other_task} }}\n" for n in range(others))
    program = f"int a, b, c, k; task main() {{ {starts}{before}\n{statement}\nk = 0;\n}}\n{tasks}"
    return response(program, "main.line == 3", "main.line != 3", firmware=firmware)


@pytest.mark.parametrize(
    ("firmware", "tasks", "observed"),
    [
        (OLD, 1, (1.652, 4.563)),
        (OLD, 3, (1.961, 4.876)),
        (OLD, 10, (3.372, 5.968)),
        (NEW, 1, (1.982, 7.038)),
        (NEW, 3, (3.017, 7.423)),
        (NEW, 10, (4.304, 8.588)),
    ],
)
def test_a_round(firmware, tasks, observed):
    # The probe's loop is an addition and a jump.
    rounds = [
        fetch_to_fetch(statement, firmware, others=tasks - 1)
        for statement in ("k++;", "asm { 0x27, 1 };")
    ]
    assert_contains_tightly((min(r[0] for r in rounds), max(r[1] for r in rounds)), observed)


@pytest.mark.parametrize(
    ("firmware", "observed"), [(OLD, (189.792, 192.966)), (NEW, (282.887, 287.378))]
)
def test_jitter_does_not_pile_up_over_a_hundred_rounds(firmware, observed):
    body = "x++; asm { 0x27, 1 }; " * 51  # each jump goes to the next instruction
    program = f"int x; task main() {{ x = 0; {body} }}"
    assert_contains_tightly(response(program, "x == 1", "x == 51", firmware=firmware), observed)


@pytest.mark.parametrize(
    ("firmware", "statement", "others", "observed"),
    [
        (OLD, "Wait(1);", 0, (1.743, 13.035)),
        (OLD, "Wait(10);", 0, (91.023, 101.615)),
        (OLD, "Wait(100);", 1, (993.2, 1003.657)),
        (NEW, "Wait(1);", 0, (2.095, 13.846)),
        (NEW, "Wait(2);", 1, (10.917, 26.409)),
        (NEW, "Wait(10);", 1, (90.572, 104.142)),
        (NEW, "Wait(100);", 0, (992.514, 1005.613)),
        (NEW, "Wait(-1);", 0, (2.062, 6.216)),
        (OLD, "SetSensorMode(SENSOR_1, SENSOR_MODE_RAW);", 0, (2.59, 7.768)),
        (NEW, "SetSensorMode(SENSOR_1, SENSOR_MODE_RAW);", 0, (2.63, 9.921)),
        (OLD, "CreateDatalog(1000);", 0, (26.287, 29.344)),
        (NEW, "CreateDatalog(1000);", 0, (27.265, 31.262)),
    ],
)
def test_fetch_to_next_fetch(firmware, statement, others, observed):
    assert_contains_tightly(fetch_to_fetch(statement, firmware, others=others), observed)


@pytest.mark.parametrize(
    ("firmware", "observed"), [(OLD, (4.006, 103.934)), (NEW, (6.495, 106.245))]
)
def test_clearing_a_timer_keeps_the_phase_of_its_tick(firmware, observed):
    program = "int x; task main() { ClearTimer(1);\nuntil (Timer(1) >= 1);\nx = 1; }"
    assert_contains_tightly(
        response(program, "main.line == 2", "x == 1", firmware=firmware), observed
    )


@pytest.mark.parametrize(("firmware", "observed"), [(OLD, (3.932, 9.085)), (NEW, (5.935, 13.72))])
def test_from_input_to_motor(firmware, observed):
    program = "task main() { SetSensor(SENSOR_1, SENSOR_TOUCH); until (SENSOR_1 == 1); On(OUT_A); }"
    modelled = response(program, "SENSOR_1 == 1", "OUT_A.on", firmware=firmware, world=PRESS)
    assert_contains_tightly(modelled, observed)


@pytest.mark.parametrize(("firmware", "observed"), [(OLD, (1.204, 2.205)), (NEW, (1.262, 3.106))])
def test_from_command_to_pin(firmware, observed):
    program = "task main() { On(OUT_A);\nWait(5); }"
    assert_contains_tightly(
        response(program, "main.line == 2", "OUT_A.on", firmware=firmware), observed
    )


@pytest.mark.parametrize(("firmware", "observed"), [(OLD, (100.9, 100.9)), (NEW, (101.0, 101.0))])
def test_a_reversal_brakes_first(firmware, observed):
    program = "task main() { On(OUT_A); Wait(30); Rev(OUT_A);\nWait(30); }"
    modelled = response(program, "main.line == 2", "OUT_A.rev", firmware=firmware)
    assert_contains_tightly(modelled, observed)


@pytest.mark.parametrize(
    ("firmware", "observed"), [(OLD, (43.692, 48.434)), (NEW, (45.116, 50.58))]
)
def test_from_the_first_bit_of_a_message(firmware, observed):
    program = "int x; task main() { ClearMessage(); until (Message() != 0); x = 1; }"
    world = script(((100, 200), "MESSAGE = 5"))
    assert_contains_tightly(
        response(program, "Script.s1", "x == 1", firmware=firmware, world=world), observed
    )


def test_from_a_press_to_the_handler():
    program = """int caught; task main() {
        SetSensor(SENSOR_1, SENSOR_TOUCH); SetEvent(0, SENSOR_1, EVENT_TYPE_PRESSED);
        monitor (EVENT_MASK(0)) { Wait(1000); } catch { caught = 1; } }"""
    assert_contains_tightly(
        response(program, "SENSOR_1 == 1", "caught == 1", world=PRESS), (1.382, 8.908)
    )


def test_a_tone_lasts_as_long_as_asked():
    assert_contains_tightly(
        response("task main() { PlayTone(440, 50); }", "SOUND", "!SOUND"), (501, 511)
    )


def test_a_loop_of_waits_does_not_drift_by_a_tick_each_turn():
    program = "int n; task main() { n = 0; repeat (20) { Wait(10); n++; } }"
    best, worst = response(program, "n == 1", "n == 20", firmware=OLD)
    assert 19 * 100.2 - 10 <= best <= 19 * 100.2 <= worst <= 19 * 110.3


def test_a_loop_on_a_timer_does_not_drift():
    program = (
        "int n; task main() { n = 0; repeat (6) { ClearTimer(0); until (Timer(0) >= 5); n++; } }"
    )
    best, worst = response(program, "n == 1", "n == 6")
    assert 2505 - 12 <= best <= 2505 <= worst <= 2505 + 12


def test_the_papers_brick_is_exact():
    assert fetch_to_fetch("k = 1;", "ecrts2000") == (2.01, 2.01)
    assert fetch_to_fetch("k++;", "ecrts2000") == (2.05, 2.05)
    program = "task main() { ClearTimer(0);\nWait(300); }"
    assert response(
        program, "main.line == 2", "Timer(0) > 25", firmware="ecrts2000", fresh=True
    ) == (2500, 2500)


def test_the_shortest_round_among_nine_sleepers():
    firmware = Firmware.named(NEW)
    slot = firmware.empty_slots(1).least + firmware.sleeping_task.least
    shortest_irregular_slot = 1
    assert 9 * slot + shortest_irregular_slot <= 2.104 * TICKS_PER_MS


def test_events_slow_every_round():
    events = "".join(f"SetEvent({n}, SENSOR_1, EVENT_TYPE_PRESSED); " for n in range(16))
    assert fetch_to_fetch("a++;", NEW, before=events)[1] >= 10.693


def test_a_timer_wraps_only_after_55_minutes():
    program = (
        "task main() { ClearTimer(0); until (Timer(0) > 5); until (Timer(0) < 5); On(OUT_A); }"
    )
    assert holds(program, "E<> OUT_A.on")
    assert holds(program, "A[] (OUT_A.on imply time > 3283s)")
