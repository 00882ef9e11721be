"""Names in queries, worlds, refusals, assumptions and the telling of traces."""

import pytest

from checker import check
from checker.model.pacing import silent_edges
from checker.model.results import ModelError
from checker.source import InputError
from nqc2ta.extract import Actor
from tests.nqc2ta.brick_harness import answer, holds, model, script

NAMED = """
#define EYE SENSOR_2
#define LEFT OUT_A
#define LIMIT (20 + 20)
#define STOPWATCH 1
int sum, whose_slot, table[2];
task main() {
    int guard = 3;
    sum = LIMIT; whose_slot = 1; table[1] = 5;
    SetSensor(EYE, SENSOR_LIGHT);
    On(LEFT);
    Wait(100);
}
task never() { }
"""


@pytest.mark.parametrize(
    "condition",
    [
        "sum == LIMIT and whose_slot == 1 and table[1] == 5 and table[whose_slot] == 5",
        "main.guard == 3 and main.running and main.line == 12",
        "!never.running and never.line == 0",
        "EYE == 101 and LEFT.fwd and LEFT.power == 7",
        "Timer(STOPWATCH) == 4 and Message() == 9 and SENT == 0 and !SOUND",
    ],
)
def test_queries_speak_the_programs_language(condition):
    assert holds(NAMED, f"E<> {condition}")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("E<> LEFT", "is a motor"),
        ("E<> Timer(4) > 1", "no timer 4"),
        ("E<> FastTimer(0) > 1", "never reads FastTimer"),
        ("E<> MESSAGE == 1", "only a world"),
        ("E<> summ == 1", "summ"),
    ],
)
def test_a_name_that_cannot_be_asked_about(query, cause):
    with pytest.raises(InputError, match=cause):
        model(NAMED, query)


@pytest.mark.parametrize(
    ("statement", "firmware", "cause"),
    [
        ("SleepNow();", "rcx-2.0", "switching the brick off"),
        ("SelectProgram(1);", "rcx-2.0", "another program"),
        ("asm { 0xa1, 7 };", "rcx-2.0", "no timer 7"),
        ("asm { 0x14, 40, 2, 0, 0 };", "rcx-1.0", "no variable 40"),
        ("asm { 0x71, 5 };", "rcx-2.0", "no task 5"),
        ("asm { 0x17, 5 };", "rcx-2.0", "no subroutine 5"),
        ("asm { 0xd7, 1 };", "rcx-1.0", "needs firmware 2.0"),
    ],
)
def test_what_cannot_be_modelled_is_refused_on_its_line(statement, firmware, cause):
    with pytest.raises(InputError, match=rf"p\.nqc:2:.*{cause}"):
        model(f"task main() {{\n{statement}\n}}", firmware=firmware)


def test_an_index_outside_all_variables_is_an_error():
    with pytest.raises(ModelError, match=r"p\.nqc:2:"):
        answer("int t[2], i; task main() { i = 60;\nt[i] = 1; }", "A[] t[0] == 0")


@pytest.mark.parametrize(
    ("declarations", "edge", "cause"),
    [
        ("", "sync now?;", "nothing sends on 'now'"),
        ("", "guard MESSAGE == 0;", "only assign MESSAGE"),
        ("", "assign OUT_A.power = 1;", "OUT_A"),
        ("int OUT_A_power;", "", "belongs to the brick"),
    ],
)
def test_a_world_that_would_mislead_is_refused(declarations, edge, cause):
    world = (
        f"{declarations} process P() {{ state a, b; init a; trans a -> b {{ {edge} }}; }} system P;"
    )
    with pytest.raises(InputError, match=cause):
        model("task main() { }", world=world)


def test_a_world_may_use_the_models_own_names():
    world = "clock slot_time; process main() { state a; init a; } system main;"
    built = model("int x; task main() { x = 1; }", "E<> x == 1", world=world)
    network = built.network
    names = [each.name for each in (*network.processes, *network.variables, *network.clocks)]
    assert len(names) == len(set(names))
    assert check(network, built.queries)[0].satisfied


def test_assumptions_name_what_was_left_free():
    program = "task main() { until (SENSOR_1 == 1); until (Message() == 2); }"
    free = " ".join(model(program).assumptions)
    assert "SENSOR_1 may take any value" in free and "any message may arrive" in free
    driven = " ".join(model(program, world=script((9, "SENSOR_1 = 1, MESSAGE = 2"))).assumptions)
    assert "SENSOR_1 may take" not in driven and "message may arrive" not in driven
    assert "no infrared traffic" in model("task main() { }").assumptions


def test_a_trace_is_told_in_the_programs_terms():
    program = """int x; task main() { SetSensor(SENSOR_1, SENSOR_TOUCH);
        until (SENSOR_1 == 1); x = 4; On(OUT_A); }"""
    built = model(program, "E<> OUT_A.on and x == 4")
    (result,) = check(built.network, built.queries)
    told = [
        (built.role(*step.edges[0]).who, text)
        for step in result.trace.steps
        for text in map(built.tell, step.changes)
        if text
    ]
    assert told == [
        ("input", "SENSOR_1: 0 -> 1"),
        ("main", "x: 0 -> 4"),
        ("motor", "OUT_A: off -> forward"),
    ]


def test_every_step_of_a_polling_loop_is_silent():
    program = """int x; task main() { SetSensor(SENSOR_1, SENSOR_TOUCH); start sleeper;
        while (true) { if (SENSOR_1 == 1 && Timer(0) > 5) Off(OUT_A); else OnRev(OUT_A);
            x = SENSOR_1; stop other; } }
        task sleeper() { start other; Wait(100); } task other() { }"""
    built = model(program, "E<> OUT_A.on and x")
    silent = silent_edges(built.network)
    main = next(process for process in built.network.processes if process.name == "main")
    loop = [edge for edge in main.edges if edge.span.line in (2, 3)]
    assert {edge.source for edge in loop} == {edge.source for edge in loop if edge in silent}
    assert {built.role(main, edge).actor for edge in loop} == {Actor.TASK}
