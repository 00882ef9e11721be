"""What each ready-made part does, with motors that follow a script or are free."""

import random
from dataclasses import replace
from itertools import accumulate

import pytest

from checker import Options, check
from checker.formats import Host, parse_model, parse_queries
from checker.model.expressions import ClockRef, Ref, Storage
from checker.model.walk import process_parts, walk
from checker.source import Source
from nqc2ta.extract import FIRMWARES
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.flow import Flow
from nqc2ta.extract.parts.workshop import Outside
from nqc2ta.extract.ports import Ports
from nqc2ta.extract.world import read_world
from nqc2ta.nqc import CompileOptions, compile_source

PROGRAM = """task main() {
    SetSensor(SENSOR_1, SENSOR_TOUCH);
    SetSensor(SENSOR_2, SENSOR_LIGHT);
    SetSensor(SENSOR_3, SENSOR_ROTATION);
}"""
OFF, FORWARD, REVERSE = range(3)
BUTTON = 'button = { sensor = 1, min_press = "50ms", max_press = "80ms", max_release = "0.3s" }'
LIGHT = """[light]
sensor = 2
bands = { line = [30, 31], floor = 50 }
min_dwell = { line = "80ms", floor = "200ms" }
max_dwell = { line = "100ms" }
motors = "A"
"""
SWITCH = 'limit_switch = { sensor = 1, motor = "A", travel = "1s", slip = "%dms" }'
WALL = (
    'wall = { sensor = 1, motors = ["A", "B"], after = ["1s", "2s"], release = ["20ms", "90ms"] }'
)
ROTATION = 'rotation = { sensor = 3, motor = "A", step = ["20ms", "25ms"] }'
SENDER = (
    'sender = { messages = [4, 7], in_order = true, min_gap = "60ms", max_gap = "1s", count = 3 }'
)
BELT = """[conveyor]
motor = "A"
sensor = 2
bare = 45
bricks = { blue = 25, yellow = 65 }
seen_for = "100ms"
min_gap = "400ms"
slip = "%dms"
%s
[%s]
motor = "B"
travel = "50ms"
distance = %s
reach = "200ms"
takes = "yellow"
"""


def belt(arm="kicker", distance='"1s"', slip=100, more="count = 1"):
    return BELT % (slip, more, arm, distance)


@pytest.fixture
def ask(tmp_path):
    """`script` lists (ms, motor, drive), and `Motors.t` is the time. With None, the motors do
    anything, but not twice at one instant, so that a time-lock is a deadlock."""
    compilation = compile_source(Source("p.nqc", PROGRAM), CompileOptions(FIRMWARES["rcx-2.0"]))
    flow = Flow(compilation.program)

    def answers(parts, script, *queries):
        ports = Ports(flow)
        (tmp_path / "w.toml").write_text(parts)
        world = read_world(
            tmp_path / "w.toml", [Outside(ports, compilation.macros)], {}, frozenset()
        )
        drives = dict(zip("ABC", ports.drives, strict=True))
        host = Host(drives, frozenset(drives), TICKS_PER_MS)
        motors = parse_model(Source("motors", _scripted(script)), ".xta", host)
        processes = (*world.network.processes, *motors.network.processes)
        nodes = list(walk(*(part for process in processes for part in process_parts(process))))
        stored = [n.variable for n in nodes if isinstance(n, Ref)] + ports.variables
        network = replace(
            motors.network,
            processes=processes,
            variables=tuple({v: 0 for v in stored if v.storage is not Storage.LOCAL}),
            clocks=tuple({n.clock: 0 for n in nodes if isinstance(n, ClockRef)}),
            channels=tuple({e.sync.channel: 0 for p in processes for e in p.edges if e.sync}),
        )
        host = Host(ports.names() | {"MESSAGE": ports.offered}, ticks_per_unit=TICKS_PER_MS)
        names = replace(
            world.names, host=host, declared=world.names.declared | motors.names.declared
        )
        asked = parse_queries(Source("queries", "\n".join(queries)), names)
        results = check(network, asked, Options(timeout=60))
        return [_figures(result) for result in results]

    return answers


def _scripted(script):
    if script is None:
        change = "select a : int[0, 2], b : int[0, 2]; guard t > 0; assign A = a, B = b, t = 0;"
        return f"process M() {{ clock t; state s; init s; trans s -> s {{ {change} }}; }} system M;"
    script = [*script, (100_000, "C", OFF)]
    states = [f"s{n} {{ t <= {time} }}" for n, (time, _, _) in enumerate(script)]
    edges = [
        f"s{n} -> s{n + 1} {{ guard t >= {time}; assign {motor} = {drive}; }}"
        for n, (time, motor, drive) in enumerate(script)
    ]
    return f"""process Motors() {{ clock t; state {", ".join(states)}, s{len(script)}; init s0;
        trans {", ".join(edges)}; }} system Motors;"""


def _figures(result):
    assert result.satisfied is not None, result.reason
    if result.query.text.startswith("response") and result.satisfied:
        return result.best, result.worst
    return result.values[0] if result.values else result.satisfied


def stop_and_go(seed):
    """A script for motor A, with when it has run for 1 s in all, and how often it stopped first."""
    pick = random.Random(seed).randint
    runs, pauses = [pick(1, 450) for _ in range(3)], [pick(1, 300) for _ in range(3)]
    times = accumulate(time for pair in zip(runs, pauses, strict=True) for time in pair)
    script = [(0, "A", FORWARD), *((time, "A", n % 2) for n, time in enumerate(times))]
    stops = sum(total <= 1000 for total in accumulate(runs))
    return script, 1000 + sum(pauses[:stops]), stops


def test_a_button_keeps_to_its_times(ask):
    press, pause = "response: SENSOR_1 --> !SENSOR_1", "response: button.up --> SENSOR_1"
    assert ask(BUTTON, [], press, pause) == [(50, 80), (50, 300)]


def test_a_button_can_be_pressed_late_and_only_so_often(ask):
    once = 'button = { sensor = 1, min_press = "1s", first = ["2s", "3s"], count = 1 }'
    queries = ("inf{SENSOR_1}: Motors.t", "sup{button.untouched}: Motors.t", "E<> button.up")
    assert ask(once, [], *queries) == [2000, 3000, False]


def test_a_light_dwells_and_flickers_and_follows_its_motors(ask):
    on_line = "SENSOR_2 == 30 --> SENSOR_2 == 50 within 100ms"
    assert ask(LIGHT, [(0, "A", REVERSE)], on_line, "E<> SENSOR_2 == 31") == [True, True]
    from_floor = LIGHT + 'start = "floor"'
    first_line = "inf{light.moving and SENSOR_2 == 30}: Motors.t"
    assert ask(from_floor, [(0, "A", FORWARD)], first_line) == [200]
    assert ask(from_floor, [(700, "A", FORWARD)], first_line) == [700]


@pytest.mark.parametrize("seed", range(6))
def test_a_move_that_is_broken_off_ends_within_a_slip_for_each_stop(ask, seed):
    script, exact, stops = stop_and_go(seed)
    first, last = "inf{SENSOR_1}: Motors.t", "sup{!SENSOR_1}: Motors.t"
    earliest, latest = ask(SWITCH % 20, script, first, last)
    assert earliest <= exact <= latest
    assert (
        abs(_driven(script, earliest) - 1000) <= 20 * stops >= abs(_driven(script, latest) - 1000)
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_stopped_belt_moves_no_brick(ask, seed):
    script, exact, stops = stop_and_go(seed)
    first, trip = (
        "inf{kicker_reach.brick}: Motors.t",
        "response: conveyor.seen --> kicker_reach.brick",
    )
    earliest, (_, longest) = ask(belt(slip=25), script, first, trip)
    assert earliest <= exact <= longest
    assert _driven(script, earliest) >= 1000 - 25 * stops


def _driven(script, time):
    spans = zip(script, [*script[1:], (time,)], strict=True)
    return sum(max(min(end[0], time) - start[0], 0) for start, end in spans if start[2])


def test_a_limit_switch_opens_when_the_motor_turns_back(ask):
    script = [(0, "A", FORWARD), (1500, "A", REVERSE), (1800, "A", FORWARD)]
    opens = "sup{SENSOR_1 and Motors.s2}: Motors.t"
    closes_again = "inf{SENSOR_1 and Motors.s3}: Motors.t"
    assert ask(SWITCH % 50, script, opens, closes_again) == [1550, 2050]


def test_a_wall_is_met_only_by_driving_and_left_only_by_backing(ask):
    script = [(0, "B", FORWARD), (5000, "A", REVERSE)]
    met, missed = "inf{SENSOR_1}: Motors.t", "sup{wall.nearing}: Motors.t"
    assert ask(WALL, script, met, missed, "sup{SENSOR_1}: Motors.t") == [1000, 2000, 5090]
    assert ask(WALL, [(0, "A", REVERSE)], "E<> SENSOR_1") == [False]


def test_a_rotation_sensor_counts_both_ways(ask):
    script = [(0, "A", FORWARD), (210, "A", OFF), (500, "A", REVERSE), (1010, "A", OFF)]
    there, back = "{Motors.s2}: SENSOR_3", "{Motors.s4}: SENSOR_3"
    figures = ask(ROTATION, script, "inf" + there, "sup" + there, "inf" + back, "sup" + back)
    assert figures == [8, 11, 8 - 26, 11 - 20]


def test_a_sender_sends_in_order(ask):
    last = "A[] sender.finished imply MESSAGE == 4"
    queries = ("inf{MESSAGE == 7}: Motors.t", "sup{!sender.finished}: Motors.t", last)
    assert ask(SENDER, [], *queries) == [60, 3000, True]


def test_bricks_follow_each_other_as_closely_as_the_gap_allows(ask):
    world, script = belt(more="count = 3"), [(0, "A", FORWARD)]
    third = "inf{conveyor.fed == 3}: Motors.t"
    trip = "response: conveyor.seen and conveyor.fed == 1 --> kicker_reach.brick"
    assert ask(world, script, third, trip) == [800, (1000, 1000)]


def test_an_uncertain_distance_loses_no_brick(ask):
    world, script = belt(distance='["0.9s", "1.1s"]', more="count = 2"), [(0, "A", FORWARD)]
    trip = "response: conveyor.seen and conveyor.fed == 1 --> kicker_reach.brick"
    held_up = "E<> conveyor_3.queueing and conveyor_3.t > 500"
    assert ask(world, script, trip, held_up) == [(900, 1100), False]


@pytest.mark.parametrize(
    ("arm", "out", "back", "wanted", "missorted"),
    [
        ("kicker", 1100, 1200, True, False),
        ("kicker", 1160, 1300, True, True),  # out only after the brick has gone by
        ("kicker", 1160, 1300, False, True),  # and yet in the way of a blue one
        ("kicker", 700, 900, False, False),
        ("kicker", 700, 900, True, True),
        ("flap", 900, 1250, True, False),
        ("flap", 900, 1150, True, True),  # a kicker would have done
        ("flap", 960, 1250, True, True),
    ],
)
def test_an_arm_must_be_out_in_time(ask, arm, out, back, wanted, missorted):
    script = [(0, "A", FORWARD), (out, "B", FORWARD), (back, "B", REVERSE)]
    world = belt(arm).replace("blue = 25, ", "").replace('"yellow"', '"yellow"' if wanted else "[]")
    came_at_once = f"Motors.t - {arm}_reach.t == 1000"
    assert ask(world, script, f"E<> conveyor.missorted and {came_at_once}") == [missorted]


def test_a_belt_that_runs_backwards_proves_nothing(ask):
    queries = ("E<> conveyor.missorted", "E<> SENSOR_2 == 25")
    assert ask(belt(), [(0, "A", REVERSE)], *queries) == [True, True]
    assert ask(belt(), [], *queries) == [False, False]


@pytest.mark.parametrize(
    "parts",
    [
        BUTTON,
        LIGHT.replace("[30, 31]", "30"),
        SWITCH % 400,
        WALL,
        SENDER,
        belt("flap", '"400ms"', 400, "count = 2").replace('"B"', '"C"'),
    ],
    ids=lambda parts: parts.strip("[")[:5],
)
def test_no_part_can_stop_time(ask, parts):
    assert ask(parts, None, "A[] not deadlock") == [True]
