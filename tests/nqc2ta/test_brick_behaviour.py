"""What programs do on the modelled brick. Each verdict is reasoned from the firmware's rules."""

import pytest

from tests.nqc2ta.brick_harness import holds, script

OLD = {"firmware": "rcx-1.0"}
FRESH = {"fresh": True}
TOUCH = "SetSensor(SENSOR_1, SENSOR_TOUCH);"


def ends_with(body, condition, rest="", **settings):
    """Whether main can end, and the condition holds whenever it has."""
    program = f"int a, b, c, done; task main() {{ done = 0; {body} done = 1; }} {rest}"
    return holds(program, "E<> done == 1", **settings) and holds(
        program, f"A[] (done == 1 imply ({condition}))", **settings
    )


def may_end_with(body, condition, rest="", **settings):
    program = f"int a, b, c, done; task main() {{ done = 0; {body} done = 1; }} {rest}"
    return holds(program, f"E<> done == 1 and {condition}", **settings)


@pytest.mark.parametrize(
    ("left", "statement", "right", "result"),
    [
        (32000, "a += b", 1000, -32536),
        (-32000, "a -= b", 1000, 32536),
        (300, "a *= b", 300, 24464),
        (-32768, "a *= b", -32768, 0),
        (-7, "a /= b", 2, -3),
        (77, "a /= b", 0, 77),
        (-32768, "a /= b", -1, -32768),
        (-7, "a = a % b", 3, -1),
        (7, "a = a % b", 0, 7),
        (0, "a = abs(b)", -32768, 32767),
        (5, "a = sign(b)", 0, 0),
        (5, "a = sign(b)", -32768, -1),
        (-1, "a &= b", 0x1234, 0x1234),
        (-256, "a |= b", 15, -241),
    ],
)
def test_arithmetic(left, statement, right, result):
    assert ends_with(f"a = {left}; b = {right}; {statement};", f"a == {result}")


@pytest.mark.parametrize("firmware", ["rcx-1.0", "rcx-2.0"])
@pytest.mark.parametrize(
    ("body", "condition", "rest"),
    [
        ("a = 0; b = -3; repeat (b) a++; repeat (0) a++;", "a == 0", ""),
        ("a = 0; repeat (2) repeat (2) repeat (2) repeat (2) repeat (2) a++;", "a == 32", ""),
        ("a = 0; s(); s();", "a == 2", "sub s() { a++; }"),
        ("a = Random(3);", "a >= 0 and a <= 3", ""),
        # A restart cancels the Wait and the call that it is in.
        (
            "a = 0; b = 0; start t; Wait(5); start t; Wait(50);",
            "a == 2 and b == 1",
            "sub s() { Wait(20); } task t() { a++; s(); b++; }",
        ),
        ("a = 0; start t; Wait(5); stop t; Wait(50);", "a == 0", "task t() { Wait(20); a++; }"),
        ("a = 0; start t; Wait(20);", "a == 3", "task t() { a++; if (a < 3) start t; }"),
        # A task with a higher number runs in the round that starts it.
        ("a = 0; start t; b = a;", "b == 1", "task t() { a = 1; }"),
        ("start t; Wait(5);", "!t.running and t.line == 0", "task t() { a = 1; }"),
    ],
)
def test_control(firmware, body, condition, rest):
    assert ends_with(body, condition, rest, firmware=firmware)


def test_stop_all_tasks_stops_the_caller_too():
    program = "int a; task main() { start t; StopAllTasks(); a = 1; } task t() { Wait(9); a = 2; }"
    assert holds(program, "A[] a == 0")


def test_random_includes_its_limit():
    assert may_end_with("a = Random(3);", "a == 3")


def test_a_negative_wait_is_long_only_on_firmware_1():
    assert ends_with("a = -1; Wait(a);", "time > 656s", **OLD)
    assert may_end_with("a = -1; Wait(a);", "time < 30")


def test_set_up_disturbs_the_order_only_on_firmware_2():
    body, other = (
        "a = 0; start t; a = 0; SetSensorType(SENSOR_1, 1); b = a;",
        "task t() { c = 1; c = 1; a = 1; }",
    )
    assert ends_with(body, "b == 1", other, **OLD)
    assert may_end_with(body, "b == 0", other)


def test_arrays_and_pointers():
    program = """int t[3], i, sum, done; task main() {
        done = 0; sum = 0;
        for (i = 0; i < 3; i++) t[i] = i + 1;
        for (i = 0; i < 3; i++) sum += t[i];
        done = 1; }"""
    assert holds(program, "A[] (done == 1 imply sum == 6 and t[2] == 3)")
    assert holds(program, "E<> done == 1")


def test_leftovers():
    assert may_end_with("b = a;", "b == -123")
    assert ends_with("b = a;", "b == 0", **FRESH)
    assert ends_with("b = a; c = a;", "(b > 5) == (c > 5)")
    assert ends_with("b = 1;", "a == 0")
    assert may_end_with("start t; b = a;", "b == 7", "task t() { Wait(1); a = 1; }")
    assert ends_with("start t; b = a;", "b == 1", "task t() { a = 1; }")
    assert may_end_with("a = 0; if (Timer(0) > 900) a = 1;", "a == 1")
    assert ends_with("a = 0; if (Timer(0) > 900) a = 1;", "a == 0", **FRESH)


def test_a_leftover_in_an_array():
    program = "int t[2], i, x; task main() { i = 1; t[0] = 0; x = t[i]; }"
    assert holds(program, "E<> x == 9")
    assert not holds(program, "E<> x == 9", **FRESH)


def test_timers():
    assert ends_with("ClearTimer(0); Wait(55); a = Timer(0);", "a >= 5 and a <= 6")
    assert ends_with("b = 3; b *= 7; ClearTimer(0); until (Timer(0) > b);", "time > 2100")
    assert ends_with("SetTimer(0, 50); a = FastTimer(0);", "a >= 500 and a <= 510")
    assert may_end_with("ClearTimer(0); a = FastTimer(0);", "a == 9")
    body = "ClearTimer(0); a = 0; until (FastTimer(0) >= 25); if (Timer(0) == 2) a = 1;"
    assert ends_with(body, "a == 1")


@pytest.mark.parametrize(
    ("set_up", "value", "read", "condition", "settings"),
    [
        ("SENSOR_TOUCH", 1, "SENSOR_1", "a == 1", {}),
        ("SENSOR_TOUCH", 1, "SensorValueRaw(0)", "a <= 459", {}),
        ("SENSOR_LIGHT", 51, "SENSOR_1", "a == 51", {}),
        ("SENSOR_LIGHT", 51, "SensorValueRaw(0)", "a >= 699 and a <= 704", {}),
        ("SENSOR_LIGHT", 101, "SensorValueRaw(0)", "a >= 391 and a <= 392", {}),
        ("SENSOR_LIGHT", 95, "SensorValueBool(0)", "a == 1", {}),
        ("SENSOR_CELSIUS", 800, "SENSOR_1", "a == 700", {}),
        ("SENSOR_CELSIUS", 800, "SENSOR_1", "a == 32767", OLD),
        ("SENSOR_FAHRENHEIT", -149, "SENSOR_1", "a == 52", {}),
        ("SENSOR_MODE_PERCENT", 700, "SENSOR_1", "a == 51", {}),
        ("SENSOR_MODE_PERCENT", 391, "SENSOR_1", "a == 101", {}),
    ],
)
def test_readings(set_up, value, read, condition, settings):
    call = "SetSensorMode" if "MODE" in set_up else "SetSensor"
    world = script((0, f"SENSOR_1 = {value}"))
    assert ends_with(f"{call}(SENSOR_1, {set_up}); a = {read};", condition, world=world, **settings)


def test_the_boolean_holds_between_its_thresholds():
    body = (
        "SetSensorMode(SENSOR_1, SENSOR_MODE_BOOL); Wait(15); a = SENSOR_1; Wait(20); b = SENSOR_1;"
    )
    raws = enumerate((459, 562, 563, 460))
    world = script(*((100 * step, f"SENSOR_1 = {raw}") for step, raw in raws))
    assert ends_with(body, "a == 1 and b == 0", world=world)


def test_a_sensor_without_a_mode_may_read_anything():
    world = script((0, "SENSOR_1 = 700"))
    assert may_end_with("a = SENSOR_1;", "a == 1", world=world)
    assert ends_with("a = SENSOR_1;", "a == 700", world=world, **FRESH)


def test_a_cleared_light_sensor_may_read_zero_for_a_moment():
    body = """SetSensor(SENSOR_1, SENSOR_LIGHT); ClearSensor(SENSOR_1);
        a = SENSOR_1; Wait(2); b = SENSOR_1;"""
    world = script((0, "SENSOR_1 = 51"))
    assert may_end_with(body, "a == 0", world=world)
    assert ends_with(body, "b == 51", world=world)


@pytest.mark.parametrize(
    ("mode", "half_period", "count"), [("EDGE", 400, 4), ("PULSE", 400, 2), ("EDGE", 20, 2)]
)
def test_edges_are_counted_with_a_blind_time(mode, half_period, count):
    world = script(*((1000 + n * half_period, f"SENSOR_1 = {1 - n % 2}") for n in range(4)))
    body = f"SetSensor(SENSOR_1, SENSOR_{mode}); Wait(300); a = SENSOR_1;"
    assert ends_with(body, f"a == {count}", world=world)


def test_rotation_is_exact_only_when_slow():
    def turning(period):
        return script(*((100 + n * period, "SENSOR_1 += 1") for n in range(4)))

    body = "SetSensor(SENSOR_1, SENSOR_ROTATION); Wait(30); a = SENSOR_1;"
    assert ends_with(body, "a == 4", world=turning(10))
    assert may_end_with(body, "a < 4", world=turning(2))


def test_a_short_pulse_can_be_missed_and_a_long_one_cannot():
    def pulse(length):
        return {"world": script((100, "SENSOR_1 = 1"), (100 + length, "SENSOR_1 = 0"))}

    program = f"task main() {{ {TOUCH} until (SENSOR_1 == 1); }}"
    assert not holds(program, "SENSOR_1 == 1 --> !main.running within 1s", **pulse(2))
    assert holds(program, "SENSOR_1 == 1 --> !main.running within 1s", **pulse(20))


def test_a_query_does_not_see_a_sensor_before_its_first_value():
    program = "task main() { SetSensor(SENSOR_1, SENSOR_LIGHT); }"
    assert holds(program, "A[] SENSOR_1 == 50", world=script((0, "SENSOR_1 = 50")))


def test_motors():
    assert ends_with("On(OUT_A); Float(OUT_A); OnRev(OUT_A); Wait(2);", "OUT_A.rev")
    assert ends_with(
        "a = 100; SetPower(OUT_B, 2); SetPower(OUT_A, a); Wait(2);",
        "OUT_A.power == 7 and OUT_B.power == 2",
    )
    assert ends_with(
        "Toggle(OUT_C); On(OUT_C); a = OutputStatus(2); b = OutputStatus(0);",
        "a == 167 and b == 79",
    )
    assert ends_with("SetGlobalOutput(OUT_A, OUT_OFF); On(OUT_A); Wait(2);", "!OUT_A.on")
    assert ends_with("SetGlobalDirection(OUT_A, OUT_REV); OnFwd(OUT_A); Wait(2);", "OUT_A.rev")


def test_any_motor_command_ends_a_reversal_brake():
    program = "task main() {{ On(OUT_A); Wait(9); Rev(OUT_A); {} Wait(50); }}"
    query = "A[] (time > 130 and time < 170 imply OUT_A.rev)"
    assert holds(program.format("SetPower(OUT_C, 7);"), query)
    assert not holds(program.format(""), query)


def test_commands_from_many_tasks_reach_the_pins_in_order():
    program = """task main() { start a; start b; while (true) { On(OUT_A); Off(OUT_A); } }
        task a() { until (false); } task b() { On(OUT_B); On(OUT_C); }"""
    assert holds(program, "A[] (OUT_C.on imply OUT_B.on)", **OLD)


def test_without_the_prologue_a_direction_is_left_over():
    program = "#pragma noinit\ntask main() { On(OUT_A); }"
    assert holds(program, "E<> OUT_A.rev")
    assert not holds(program, "E<> OUT_A.rev", **FRESH)


def test_messages():
    three = "task main() { SendMessage(1); SendMessage(2); SendMessage(3); }"
    assert holds(three, "A[] SENT != 2")
    assert holds(three, "SENT == 1 --> SENT == 3 within 45ms")
    assert ends_with("a = 300; SendMessage(a); Wait(9);", "SENT == 44")
    assert ends_with("a = 300; SendMessage(a); Wait(9);", "SENT == 0", **OLD)
    twice = "repeat (2) { ClearMessage(); until (Message() == 5); }"
    assert ends_with(twice, "time > 41")
    assert ends_with(twice, "time > 241", world=script((100, "MESSAGE = 5"), (200, "MESSAGE = 5")))


def test_sounds_queue_up_to_nine():
    program = "task main() { repeat (12) PlayTone(440, 50); }"
    assert holds(program, "E<> SOUND and time > 4500")
    assert not holds(program, "E<> SOUND and time > 4800")
    assert holds("task main() { MuteSound(); PlayTone(440, 50); }", "A[] !SOUND")


@pytest.mark.parametrize(("priority", "owner", "rival"), [(1, 2, 1), (5, 2, 1), (9, 1, 2)])
def test_acquire(priority, owner, rival):
    contest = "acquire (ACQUIRE_OUT_A) {{ {} {} = 1; }} catch {{ {} = 2; }}"
    body = f"SetPriority(5); start t; {contest.format('Wait(30);', 'a', 'a')} Wait(5);"
    other = f"task t() {{ SetPriority({priority}); Wait(10); {contest.format('', 'b', 'b')} }}"
    assert ends_with(body, f"a == {owner} and b == {rival}", other)


def test_monitor():
    watch = """a = 0; monitor (EVENT_MASK(1) | EVENT_MASK(2)) { Wait(100); }
        catch { a = CurrentEvents(); }"""
    press = {"world": script((0, "SENSOR_1 = 0"), (300, "SENSOR_1 = 1"))}
    assert ends_with(
        f"{TOUCH} SetEvent(1, SENSOR_1, EVENT_TYPE_PRESSED); {watch}", "a == 2", **press
    )
    assert ends_with(
        f"{TOUCH} SetEvent(1, SENSOR_1, EVENT_TYPE_RELEASED); {watch}", "a == 0", **press
    )
    assert ends_with(
        f"{TOUCH} SetEvent(1, SENSOR_1, EVENT_TYPE_PRESSED); ClearEvent(1); {watch}",
        "a == 0",
        **press,
    )
    assert ends_with(f"start t; {watch}", "a == 4", "task t() { Wait(9); Event(EVENT_MASK(2)); }")
    message = {"world": script((300, "MESSAGE = 1"))}
    assert ends_with(f"SetEvent(2, Message(), EVENT_TYPE_MESSAGE); {watch}", "a == 4", **message)


def test_a_nested_call_never_returns_to_the_task():
    program = """int a, b, c; sub outer() { asm { 0x17, 1 }; b = 1; } sub inner() { a = 1; }
        task main() { outer(); c = 1; }"""
    assert holds(program, "E<> !main.running and a == 1 and b == 1")
    assert holds(program, "A[] c == 0")


def test_a_program_reads_back_its_sensor_settings():
    body = "SetSensorType(SENSOR_2, SENSOR_TYPE_LIGHT); a = SensorType(1); b = SensorMode(1);"
    assert ends_with(body, "a == 3 and b == 128")
    assert may_end_with("a = SensorMode(0);", "a == 64")
