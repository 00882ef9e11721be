"""The oracle and the replayer, on cases small enough to work out by reasoning."""

import math
from dataclasses import replace
from fractions import Fraction

import pytest

from checker import formats
from checker.model.results import Ending, Result, Stats, Step, Trace
from checker.source import Source
from tests.checker.oracle.answers import Answer, Oracle
from tests.checker.oracle.replay import Replay

WINDOW = """state a {x <= 3}, b, c; init a;
    trans a -> b {guard x > 1; assign y = 0;}, b -> c {guard x <= 4;};"""
ZENO = "state a {x <= 1}, b; init a; trans a -> a {}, a -> b {guard x == 1;};"
DRIFT = """state a {x <= 1}, b; init a;
    trans a -> a {guard x == 1; assign x = 0;}, a -> b {guard y - x == 3;};"""
YES, NO = Answer(True), Answer(False)


def load(process, query):
    text = f"clock x, y; process P() {{ {process} }} system P;"
    model = formats.parse_model(Source("model", text), ".xta")
    return model.network, *formats.parse_queries(Source("query", query), model.names)


@pytest.mark.parametrize(
    ("process", "query", "expected"),
    [
        (WINDOW, "E<> P.b and x <= 1", NO),
        (WINDOW, "E<> P.b and x < 2", YES),
        (WINDOW, "E<> P.b and deadlock and x <= 4", NO),
        (WINDOW, "E<> P.b and deadlock", YES),
        (WINDOW, "A<> P.b", YES),
        (WINDOW, "P.b --> P.c", NO),
        (WINDOW, "E[] x < 9", NO),
        (WINDOW, "sup{P.a}: x", Answer(True, (3,))),
        (WINDOW, "sup{P.b}: x", Answer(True, (None,))),
        (WINDOW, "sup{P.b and x < 6}: y", Answer(True, (5,))),
        (WINDOW, "inf{P.c}: x, y", Answer(True, (1, 0))),
        (WINDOW, "P.a --> P.b within 3", Answer(True, (), 1, 3)),
        (WINDOW, "P.a --> P.b within 2", Answer(False, (), 1, 3)),
        (WINDOW, "response: x > 2 --> x > 5", Answer(True, (), 3, 3)),
        (WINDOW, "response: P.b --> P.c", Answer(False, (), 0, math.inf)),
        (WINDOW, "P.a and x > 3 --> P.b within 1", Answer(None)),
        (ZENO, "A<> P.b", NO),
        (ZENO, "response: P.a --> P.b", Answer(True, (), 1, 1)),
        (DRIFT, "inf{P.b}: y", Answer(True, (3,))),
        (DRIFT, "E<> P.b and y - x > 3", NO),
    ],
)
def test_answers(process, query, expected):
    assert Oracle(*load(process, query)).answer() == expected


def test_zeno_runs_do_not_count_where_time_must_diverge():
    network, query = load(ZENO, "A<> P.b")
    assert Oracle(replace(network, must_diverge=True), query).answer() == YES


@pytest.mark.parametrize(
    ("query", "satisfied", "time", "ending", "complaint"),
    [
        ("E<> P.b", True, Fraction(3, 2), Ending.REACHED, None),
        ("E<> P.b", True, 1, Ending.REACHED, "step 0 cannot"),
        ("E<> P.b", True, Fraction(7, 2), Ending.REACHED, "step 0 cannot"),
        ("E<> P.c", True, 2, Ending.REACHED, "shows nothing"),
        ("P.b --> P.c", False, 2, Ending.WAITS, None),
        ("P.b --> P.c", False, 2, Ending.STUCK, "shows nothing"),
        ("P.b --> x > 7", False, 2, Ending.WAITS, "shows nothing"),
    ],
)
def test_the_replayer_accepts_only_runs_that_show_the_result(
    query, satisfied, time, ending, complaint
):
    network, query = load(WINDOW, query)
    (process,) = network.processes
    trace = Trace((Step(time, ((process, process.edges[0]),), ()),), time, ending)
    replay, result = Replay(network, query, trace), Result(query, satisfied, Stats())
    if complaint:
        with pytest.raises(AssertionError, match=complaint):
            replay.confirm(result)
    else:
        replay.confirm(result)
