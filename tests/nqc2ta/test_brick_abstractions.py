"""Bystanders, unknown values, counted loops and the rest give the answers of --no-reduce."""

import os
import random

import pytest

from checker import Options, check
from checker.analysis import waits
from checker.analysis.ladder import Ladder
from checker.model.reductions import Reduction
from checker.model.results import Ending
from nqc2ta.extract import loops
from tests.nqc2ta.brick_harness import answer, holds, model, response

# For a long campaign: BRICK_SEEDS=100:400 pytest tests/nqc2ta/test_brick_abstractions.py
SEEDS = range(*map(int, os.environ.get("BRICK_SEEDS", "5:8").split(":")))
ACCELERATION = {Reduction.ACCELERATION, Reduction.FOLDING, Reduction.MERGING}
PREREQUISITES = {
    Reduction.ACCELERATION: ACCELERATION,
    Reduction.COUNTED_LOOPS: {Reduction.UNKNOWN_VALUES, *ACCELERATION},
}
SELECTIONS = [frozenset({each, *PREREQUISITES.get(each, ())}) for each in Reduction]
SELECTIONS.append(frozenset(Reduction))
TOUCH = "SetSensor(SENSOR_1, SENSOR_TOUCH);"
RESPONSE = "response: OUT_A.on --> !OUT_A.on"


def random_program(rng):
    """Its values stay few, so that the unreduced search ends, but no analysis can tell that."""

    def test():
        return rng.choice(("SENSOR_1", "a == 2", "a > b", "b < 1", "flag == 1", "Random(1)"))

    def statement(depth):
        match rng.randrange(12 if depth else 8):
            case 0 | 1:
                name = rng.choice("ab")
                return f"{name} += 1; {name} &= 3;"
            case 2:
                return f"flag = {rng.randrange(2)};"
            case 3:
                return f"Wait({rng.choice(('1', '2', 'a', 'Random(2)'))});"
            case 4:
                return rng.choice(("On(OUT_A);", "Off(OUT_A);", "On(OUT_B);", "Rev(OUT_A);"))
            case 5:
                return rng.choice(("b = a;", "stop other;", "start other;", "PlaySound(1);"))
            case 6:
                return rng.choice(("until (SENSOR_1);", "ClearTimer(0); until (Timer(0) > a);"))
            case 7:
                return "idle += 1; idle &= 1;"
            case 8 | 9:
                return f"if ({test()}) {{ {block(1, depth - 1)} }}"
            case 10:
                return f"repeat ({rng.randint(2, 5)}) {{ {block(1, depth - 1)} }}"
        return f"{{ int i; for (i = 0; i < {rng.randint(2, 4)}; i++) {{ {block(1, depth - 1)} }} }}"

    def block(length, depth):
        return " ".join(statement(depth) for _ in range(length))

    other = block(2, 1)
    other = rng.choice((other, f"while (true) {{ {other} }}"))
    main = f"{TOUCH} start other; On(OUT_A); {block(3, 2)} Off(OUT_A); done = 1;"
    return f"int a, b, flag, idle, done;\ntask main() {{ {main} }}\ntask other() {{ {other} }}"


@pytest.fixture
def coarse_first(monkeypatch):
    """Small programs are treated like large ones."""
    monkeypatch.setattr(Ladder, "probes", lambda _: [])
    monkeypatch.setattr(loops, "LONG", 0)


@pytest.mark.usefixtures("coarse_first")
@pytest.mark.parametrize("seed", SEEDS)
def test_each_reduction_alone_and_all_together(seed):
    rng = random.Random(seed)
    program, firmware = random_program(rng), ("ecrts2000", "rcx-1.0", "rcx-2.0")[seed % 3]
    state = rng.choice(
        ("done == 1 and flag == 1", "OUT_A.rev", f"done == 1 and time < {rng.randint(30, 150)}")
    )
    for query in (f"E<> {state}", RESPONSE):
        settings = {"firmware": firmware, "fresh": True}
        plain = model(program, query, reduce=False, **settings)
        (exact,) = check(plain.network, plain.queries, Options(reduce=False, memory=60_000_000))
        if exact.satisfied is None:
            continue
        built = model(program, query, **settings)
        for selection in SELECTIONS:
            (result,) = check(
                built.network, built.queries, Options(reductions=selection, timeout=60)
            )
            case = (program, query, selection, result.reason)
            assert result.satisfied == exact.satisfied, case
            if exact.worst is not None:
                assert result.best <= exact.best and exact.worst <= result.worst, case
                assert result.worst == exact.worst or not result.attained, case


def removed(program, query, reduction):
    removals = model(program, query).removals
    return [each.span.line for each in removals if each.reduction is reduction]


@pytest.mark.parametrize(
    ("other", "is_bystander"),
    [
        ("while (true) { On(OUT_B); Wait(Random(9)); k++; }", True),
        ("SetSensor(SENSOR_2, SENSOR_LIGHT);", False),
        ("CreateDatalog(100);", False),
        ("Off(OUT_A);", False),
        ("go = 1;", False),
        ("ClearTimer(0);", False),
        ("stop main;", False),
        ("acquire (ACQUIRE_OUT_A) { k++; }", False),
        ("acquire (ACQUIRE_SOUND) { k++; }", True),
    ],
)
def test_which_tasks_shrink_to_their_share(other, is_bystander):
    program = f"""int go, k; task main() {{ go = 0; start other;
        acquire (ACQUIRE_OUT_A) {{ until (go == 1 || Timer(0) > 5); On(OUT_A); }} }}
        task other() {{ {other} }}"""
    assert removed(program, "E<> OUT_A.on", Reduction.BYSTANDERS) == [3] * is_bystander


@pytest.mark.usefixtures("coarse_first")
def test_a_bystander_can_still_cut_a_brake_short():
    program = """task main() { On(OUT_A); start lamp; Wait(20); Rev(OUT_A);
        Wait(20); }
        task lamp() { while (true) { On(OUT_B); Wait(3); } }"""
    assert holds(program, "E<> OUT_A.rev and time < 280ms")


def test_arithmetic_on_readings_is_not_tracked_unless_it_matters():
    program = """int low, high; task main() {
        SetSensor(SENSOR_1, SENSOR_ROTATION); SetSensor(SENSOR_3, SENSOR_ROTATION);
        while (true) { low += SENSOR_1; high = SENSOR_3 * 3;
            if (low < high) { Off(OUT_A); On(OUT_C); } else { Off(OUT_C); On(OUT_A); } } }"""
    assert holds(program, "A[] !(OUT_A.on and OUT_C.on)")
    assert holds(program, "E<> OUT_C.on")
    assert 4 in removed(program, "E<> OUT_C.on", Reduction.UNKNOWN_VALUES)


@pytest.mark.usefixtures("coarse_first")
@pytest.mark.parametrize(("last", "expected"), [(40, False), (39, True)])
def test_a_guess_that_does_not_replay_is_refined(last, expected):
    program = f"int n; task main() {{ n = 0; repeat (40) n++; if (n > {last}) On(OUT_A); }}"
    assert holds(program, "E<> OUT_A.on") is expected


def test_a_loop_of_a_million_steps_is_timed_without_counting():
    program = "task main() { On(OUT_A); repeat (500) repeat (1000); Off(OUT_A); }"
    result = answer(program, RESPONSE)
    assert 0.9 * 2_850_000 < result.best < 2_850_000 < result.worst < 1.15 * 2_850_000
    assert result.stats.visited < 500_000


def test_a_poll_with_a_wait_is_folded_beside_a_long_timer():
    program = f"""task main() {{ {TOUCH} ClearTimer(0); On(OUT_A);
        while (Timer(0) < 30000) {{ if (SENSOR_1) Wait(1); Wait(2); }} Off(OUT_A); }}"""
    result = answer(program, "OUT_A.on --> !OUT_A.on within 3010s")
    assert result.satisfied
    assert result.worst >= 3_006_000
    assert result.stats.visited < 150_000


def test_a_wait_is_shown_to_be_endless_though_no_short_run_repeats():
    program = """int laps, limit; task main() { On(OUT_A); start other;
        while (true) { laps++; if (laps == 7) PlaySound(1); Wait(37); } }
        task other() { while (true) Wait(53); }"""
    result = answer(program, RESPONSE, fresh=True)
    assert result.satisfied is False
    assert result.trace.ending is Ending.UNANSWERED


def test_a_long_wait_is_not_taken_for_an_endless_one(monkeypatch):
    monkeypatch.setattr(waits, "_CYCLE_LEAD", -(10**6))  # the inputs come to rest before all else
    program = "task main() { On(OUT_A); repeat (3) { Wait(100); } Off(OUT_A); }"
    best, worst = response(program, "OUT_A.on", "!OUT_A.on")
    assert 2_980 < best <= worst < 3_100
