"""Bands, dropped variables and timer marks change no verdict."""

import random

import pytest

from checker import Options, check
from tests.nqc2ta.brick_harness import holds, model, script

RELATIONS = ("<", "<=", "==", "!=", ">=", ">")


def random_program(rng):
    """Short and free of loops, so that the search with full ranges is quick."""

    def source():
        return rng.choice(("a", "b", "c", "Random(5)", "Random(20)", str(rng.randint(0, 6))))

    def statement(depth=0):
        variable = rng.choice("abc")
        match rng.randrange(7 if depth == 0 else 5):
            case 0 | 1:
                return f"{variable} = {source()};"
            case 2:
                return f"{variable} {rng.choice('+-*/')}= {rng.choice(('a', 'b', '2'))};"
            case 3:
                return f"{variable} = SENSOR_1;"
            case 4:
                return rng.choice(("On(OUT_A);", f"SetPower(OUT_A, {variable});"))
        test = f"{rng.choice((variable, 'SENSOR_1'))} {rng.choice(RELATIONS)} {source()}"
        return f"if ({test}) {statement(1)} else {statement(1)}"

    main, other = (" ".join(statement() for _ in range(count)) for count in (3, 2))
    set_up = "SetSensor(SENSOR_1, SENSOR_TOUCH); start other;"
    return f"int a, b, c; task main() {{ {set_up} {main} }} task other() {{ {other} }}"


def verdict(program, query, reduce):
    built = model(program, query, firmware="ecrts2000", fresh=True, reduce=reduce)
    (result,) = check(built.network, built.queries, Options(reduce=reduce))
    return result.satisfied, result.values


@pytest.mark.parametrize("seed", range(6))
def test_random_programs_have_the_same_verdicts_with_full_ranges(seed):
    rng = random.Random(seed)
    program = random_program(rng)
    atom = f"{rng.choice('abc')} {rng.choice(RELATIONS)} {rng.randint(0, 8)}"
    other = rng.choice(("OUT_A.on", "OUT_A.power == 3", "a > b", "c", "SENSOR_1"))
    for query in (f"E<> !main.running and {atom} and {other}", f"sup: {rng.choice('abc')}"):
        assert verdict(program, query, reduce=True) == verdict(program, query, reduce=False), query


@pytest.mark.parametrize(
    ("body", "query", "expected"),
    [
        ("a = SENSOR_1; if (a > 40) if (a < 42) b = 1;", "E<> b == 1", True),
        ("a = SENSOR_1; if (a > 40) if (a < 41) b = 1;", "E<> b == 1", False),
        ("c = 77; a = SENSOR_1; if (a == c) b = 1;", "E<> b == 1", True),
        ("a = SENSOR_1; b = a;", "E<> b == 63", True),
        ("a = Message(); if (a == 200) b = 1;", "E<> b == 1", True),
        ("if (a == -300) b = 1;", "E<> b == 1", True),
    ],
)
@pytest.mark.parametrize("reduce", [True, False])
def test_a_narrow_band_is_not_lost(body, query, expected, reduce):
    program = f"int a, b, c; task main() {{ SetSensor(SENSOR_1, SENSOR_LIGHT); {body} }}"
    assert holds(program, query, firmware="ecrts2000", reduce=reduce) is expected


@pytest.mark.parametrize("reduce", [True, False])
def test_a_change_within_a_band_does_not_hide_the_next(reduce):
    program = "task main() { SetSensor(SENSOR_1, SENSOR_LIGHT); until (SENSOR_1 < 40); }"
    world = script((0, "SENSOR_1 = 60"), (50, "SENSOR_1 = 40"), ((50, 56), "SENSOR_1 = 39"))
    for deadline, expected in ((17, True), (8, False)):
        query = f"SENSOR_1 == 39 --> !main.running within {deadline}ms"
        assert holds(program, query, world=world, reduce=reduce) is expected


@pytest.mark.parametrize("firmware", ["rcx-2.0", "ecrts2000"])
def test_marks_give_the_times_of_a_timer_that_counts_every_tick(firmware):
    def times(last_statement):
        program = f"""int x, y; task main() {{ ClearTimer(0); x = 1;
            until (Timer(0) >= 1); until (Timer(0) > 4); x = 2; {last_statement} }}"""
        built = model(program, "response: x == 1 --> x == 2", "A[] y >= 0", firmware=firmware)
        result = check(built.network, built.queries[:1])[0]
        return result.best, result.worst

    assert times("") == times("y = Timer(0);")


def test_a_variable_that_nothing_reads_is_left_out():
    program = "int steps, x; task main() { steps++; x = 1; }"
    for reduce in (True, False):
        names = {each.name for each in model(program, "E<> x", reduce=reduce).network.variables}
        assert ("steps" in names) is not reduce
