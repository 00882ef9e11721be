"""Problems whose answers are known, and what is said at a limit."""

import itertools
import re
from pathlib import Path

import pytest

from checker import Options, formats
from checker.engine.budget import LimitReached
from checker.parametric import symbolic_graph, synthesise
from checker.source import InputError, Source, read_source

MODELS = Path(__file__).parent / "models"
EXCLUSION = "A[] not (P(1).inside and P(2).inside)"


def load(text, names, **constants):
    source = read_source(MODELS / text) if text.endswith(".xta") else Source("m.xta", text)
    host = formats.Host(constants=constants, unknowns=frozenset(names.split()))
    return formats.parse_model(source, ".xta", host)


def ask(model, query, *assumed, timeout=60):
    texts = (query, *(f"A[] {each}" for each in assumed))
    asked, *given = formats.parse_queries(Source("q", "\n".join(texts)), model.names)
    return synthesise(model.network, [asked], model.unknowns, given, Options(timeout=timeout))[0]


def automaton(declarations, states, edges):
    process = f"process P() {{ state {states}; init a; trans {edges}; }}"
    return f"const int n = 3, m = 2; clock x, y; {declarations} {process} system P;"


@pytest.mark.parametrize("processes", [2, 3, 5])
def test_fischer(processes):
    assert ask(load("fischer.xta", "a b", N=processes), EXCLUSION).constraint == "b >= a"
    with_guards = load("fischer_guards.xta", "delta Delta", N=processes)
    assert ask(with_guards, "A[] inside < 2").constraint == "Delta >= delta"


def test_the_crossing_and_the_coffee_machine():
    crossing = load("crossing.xta", "dApproach dStartDown dGetDown")
    assert ask(crossing, "A[] not Gate.hit").constraint == "dApproach > dStartDown + dGetDown"
    coffee = load("coffee.xta", "p1 p2 p3")
    assert ask(coffee, "E<> Machine.served").constraint == "p3 >= p2"
    assert ask(coffee, "A[] not deadlock").constraint == "p1 == 0 or p3 >= p2"


def test_bounded_retransmission():
    model = load("retransmission.xta", "TD TS TR SYNC")
    answer = ask(model, "A[] not Receiver.failed", "TD > 0", "TS > 2 * TD")
    assert set(answer.constraint.split(" and ")) == {
        *("TD > 0", "TS > 2 * TD", "TR > 3 * TD + 4 * TS", "TS + SYNC >= TD + TR")
    }


@pytest.mark.parametrize(
    ("query", "constraint"),
    [
        ("A[] x <= T + 2", "True"),
        ("A[] x != 7", "True"),
        ("E<> x == 7", "False"),
        ("E<> x == 100000", "T >= 99998"),
        ("E<> x == T", "T % 2 == 0"),
    ],
)
def test_a_counter_loop_is_accelerated_exactly(query, constraint):
    answer = ask(load("counting.xta", "T"), query)
    assert (answer.constraint, answer.exact) == (constraint, True)
    assert answer.result.satisfied is (constraint == "True")


@pytest.mark.parametrize(
    ("text", "query", "truth"),
    [
        (  # a clock that drifts by a constant
            automaton(
                "",
                "a { x <= 2 }, b",
                "a -> a { guard x == 2; assign x = 0; }, a -> b { guard x == 0 && y == n; }",
            ),
            "E<> P.b",
            "n % 2 == 0",
        ),
        (  # one loop inside another
            automaton(
                "int i, j;",
                "a, b, c",
                "a -> b { guard i < n; }, b -> b { guard j < m; assign j++; },"
                "b -> a { guard j == m; assign j = 0, i++; }, a -> c { guard i >= n; }",
            ),
            "E<> P.c && i > m",
            "n > m",
        ),
        (
            automaton("", "a { x <= n / 3 }, b", "a -> b { guard x >= m; }"),
            "E<> P.b",
            "n // 3 >= m",
        ),
        (automaton("", "a, b", "a -> b { guard n != m && n != 4; }"), "E<> P.b", "m != n != 4"),
        (
            automaton(
                "",
                "a, b { x <= n }, c { y <= m }",
                "a -> b { assign x = 0; }, b -> c { assign y = 0; }, c -> a {}",
            ),
            "P.b --> P.a within 5",
            "n + m <= 5",
        ),
    ],
)
def test_small_problems(text, query, truth):
    answer = ask(load(text, "n m"), query)
    for n, m in itertools.product(range(9), repeat=2):
        values = {"n": n, "m": m}
        assert eval(answer.constraint, values) == eval(truth, values) != eval(answer.fails, values)


def test_a_failure_comes_with_a_run_at_the_nearest_values():
    answer = ask(load("fischer.xta", "b", a=7, b=20), EXCLUSION)
    assert (answer.result.satisfied, answer.example) == (False, {"b": 6})
    assert answer.result.trace.end_time > 12


def test_an_assumption_is_part_of_the_answer():
    answer = ask(load("fischer.xta", "a b"), EXCLUSION, "b > a + 1 || a == 0")
    assert answer.result.satisfied
    assert set(answer.constraint.split(" or ")) == {"b >= a + 2", "a == 0"}


def test_at_a_limit_only_what_is_known_is_said():
    """The answer is that n divides m, which no linear constraint says."""
    edges = "a -> a { guard x == n; assign x = 0; }, a -> b { guard x == 0 && y == m; }"
    answer = ask(load(automaton("", "a { x <= n }, b", edges), "n m"), "E<> P.b", timeout=1)
    assert (answer.result.satisfied, answer.exact) == (None, False)
    assert "time limit of 1 s" in answer.result.reason
    grid = [{"n": n, "m": m} for n in range(1, 9) for m in range(9)]
    assert {p["m"] % p["n"] == 0 for p in grid if eval(answer.constraint, {}, p)} == {True}
    assert {p["m"] % p["n"] == 0 for p in grid if eval(answer.fails, {}, p)} == {False}


@pytest.mark.parametrize(
    ("text", "holds", "reason"),
    [
        (
            automaton("int[0, 5] i;", "a, b", "a -> a { guard i < n; assign i++; }"),
            "n <= 5",
            "'i' leaves",
        ),
        (automaton("", "a { x < n }, b", "a -> a {}"), "n > 0", "initial state"),
    ],
)
def test_values_for_which_the_model_is_wrong_are_not_called_safe(text, holds, reason):
    answer = ask(load(text, "n"), "A[] not P.b")
    assert (answer.constraint, answer.fails, answer.result.satisfied) == (holds, "False", None)
    assert reason in answer.result.reason


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["A<> P.done"], "cannot be asked"),
        (["E<> P.done", "x > 0"], "only of unknowns"),
        (["E<> P.done", "T > 3", "T < 2"], "no values satisfy"),
    ],
)
def test_refusals(texts, message):
    with pytest.raises(InputError, match=message):
        ask(load("counting.xta", "T"), *texts)


def test_the_graph_of_a_counter_loop():
    model = load("counting.xta", "T")
    graph, configurations = symbolic_graph(model.network, model.unknowns)
    assert graph.splitlines() == [
        "des (0, 3, 3)",
        '(0, "P: counting -> counting", 1)',
        '(1, "P: counting -> counting", 1)',
        '(1, "P: counting -> done", 2)',
    ]
    assert configurations.splitlines()[1].startswith("1: P.counting; x = 2 * #1 + 2; ")


def test_a_graph_is_well_formed_and_has_a_line_for_each_state():
    model = load("crossing.xta", "dApproach dStartDown dGetDown")
    graph, configurations = symbolic_graph(model.network, model.unknowns)
    head, *rows = graph.splitlines()
    arcs = [re.fullmatch(r'\((\d+), (i|"[^"]+"), (\d+)\)', row) for row in rows]
    numbers = [line.split(":")[0] for line in configurations.splitlines()]
    assert head == f"des (0, {len(arcs)}, {len(numbers)})"
    assert {"0", *(arc[3] for arc in arcs)} == set(numbers)
    assert '"signal (Train: far -> near, Gate: up -> warned)"' in {arc[2] for arc in arcs}


def test_an_unfinished_graph_is_not_given():
    model = load(automaton("int i = 1;", "a", "a -> a { assign i *= 2; }"), "n")
    with pytest.raises(LimitReached, match="too large"):
        symbolic_graph(model.network, model.unknowns)
