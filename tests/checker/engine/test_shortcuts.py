"""Unions, threads, symmetry and each tuning give the answers of the plainest search.

For a long campaign, give a range of seeds: ENGINE_SEEDS=100:2000 pytest -k shortcuts
"""

from dataclasses import replace
from functools import cache

import pytest

import checker
from checker.engine import crew, search
from checker.model.reductions import Reduction
from checker.options import Options, Tuning
from tests.campaigns import seeds
from tests.checker.engine.networks import loosely_coupled, read, symmetric
from tests.checker.oracle.replay import Replay

SEEDS = seeds("ENGINE", 6)
DEFAULT = Options(reduce=False, workers=1, timeout=60)
PLAINEST = replace(DEFAULT, tuning=frozenset([Tuning.NO_UNIONS]), order="bfs")
APPROXIMATE = (Tuning.CONVEX_HULL, Tuning.BITSTATE)


@cache
def solved(make, seed):
    network, queries = make(seed)
    return network, [checker.check(network, [query], PLAINEST)[0] for query in queries]


def compare(make, seed, options, may_be_undecided=False):
    """Returns the states stored in all, with these options and in the plainest search."""
    network, expected = solved(make, seed)
    results = [checker.check(network, [each.query], options)[0] for each in expected]
    for result, plain in zip(results, expected, strict=True):
        if result.satisfied is None and may_be_undecided:
            continue
        assert (result.satisfied, result.values) == (plain.satisfied, plain.values), result.query
        assert (result.trace is None) == (plain.trace is None)
        if result.trace:
            Replay(network, result.query, result.trace).confirm(result)
    return results[-1].stats.stored, expected[-1].stats.stored


def test_unions_change_no_answer_and_save_states():
    united, plain = zip(*(compare(loosely_coupled, seed, DEFAULT) for seed in SEEDS), strict=True)
    assert sum(united) < 0.9 * sum(plain)


@pytest.mark.parametrize("tuning", Tuning)
@pytest.mark.parametrize("seed", SEEDS[::3])
def test_tunings(seed, tuning):
    compare(loosely_coupled, seed, replace(DEFAULT, tuning={tuning}), tuning in APPROXIMATE)


@pytest.fixture
def eager_threads(monkeypatch):
    """They split and join again and again, and each round is a few moves."""
    for name, value in {"VISITS_BEFORE_THREADS": 0, "WAITING_TO_SPLIT": 1}.items():
        monkeypatch.setattr(crew, f"_{name}", value)
    monkeypatch.setattr(crew, "_WAITING_TO_JOIN", 1)
    monkeypatch.setattr(search, "_ROUND_MOVES", 16)
    splits, regroup = [], crew.Crew._regroup
    monkeypatch.setattr(crew.Crew, "_regroup", lambda self, n: (splits.append(n), regroup(self, n)))
    yield
    assert max(splits) > 1


@pytest.mark.parametrize("workers", [2, 3])
def test_threads(workers, eager_threads):
    for seed in SEEDS:
        compare(loosely_coupled, seed, replace(DEFAULT, workers=workers))


COUNTERS = """int[0,40] a, b, c;
process P(int[0,40] &n) { clock x; state s { x <= 2 }; init s;
    trans s -> s { guard x >= 1; assign n = (n + 1) % 40, x = 0; }; }
A = P(a); B = P(b); C = P(c); system A, B, C;"""


def test_threads_find_every_state_once_and_every_cycle(eager_threads):
    queries = "E<> false", "a == 1 --> b == 7", "a == 1 --> a + b + c == 1"
    network, queries = read(COUNTERS.replace("40", "9"), *queries)
    results = checker.check(network, queries, replace(DEFAULT, workers=3))
    assert [result.satisfied for result in results] == [False, True, False]
    assert results[0].stats.discrete == 9**3
    Replay(network, queries[2], results[2].trace).confirm(results[2])


@pytest.mark.parametrize("waiting_to_join", [0, 10**9], ids=["stay split", "regroup each round"])
def test_threads_lose_no_link_of_a_chain(waiting_to_join, eager_threads, monkeypatch):
    """The only node that waits is in a letter, or has just settled a goal and is not expanded."""
    monkeypatch.setattr(crew, "_WAITING_TO_SPLIT", 0)
    monkeypatch.setattr(crew, "_WAITING_TO_JOIN", waiting_to_join)
    text = "int n; process P() { state s; init s; trans s -> s { assign n = (n + 1) % 40; }; }"
    network, queries = read(f"{text} system P;", *(f"E<> n == {n}" for n in range(40)))
    results = checker.check(network, queries, replace(DEFAULT, workers=3))
    assert all(result.satisfied for result in results)


def test_sorted_members_take_their_clocks_along():
    """When the first has finished, the second takes its place with 3 still to go."""
    network, queries = read(
        """clock t; int[0,2] started; process P(const int[1,2] me) { clock x;
        state idle, busy { x <= 5 }; init idle;
        trans idle -> busy { guard started < 2 && t == 3 * started; assign started++, x = 0; },
            busy -> idle { guard x == 5; }; } system P;""",
        "sup { P(1).busy || P(2).busy }: t",
    )
    options = replace(DEFAULT, reduce=True, reductions=frozenset([Reduction.SYMMETRY]))
    assert checker.removals(network, queries, options)
    assert checker.check(network, queries, options)[0].values == (8,)


def test_symmetry_changes_no_answer_and_saves_states():
    options = replace(DEFAULT, reduce=True, reductions=frozenset([Reduction.SYMMETRY]))
    mirrored, plain = zip(*(compare(symmetric, seed, options) for seed in SEEDS), strict=True)
    assert sum(mirrored) < 0.4 * sum(plain)


def test_a_deadlock_is_found_at_a_point_that_another_simulates():
    """In b, x only has an upper bound to meet, so x = 0 covers x = 2, from where it is too late."""
    network, queries = read(
        """clock x; process P() { state a, b, c; urgent b; init a;
        trans a -> b { assign x = 0; }, a -> b { assign x = 2; },
            b -> c { guard x <= 1; }, c -> c {}; }
        system P;""",
        "A[] not deadlock",
        "P.b --> P.c",
    )
    assert [each.satisfied for each in checker.check(network, queries, DEFAULT)] == [False, False]


def test_an_approximation_that_cannot_conclude_says_so():
    network, queries = read(
        """clock x, y; process P() { state a { x <= 9 }, b; init a;
        trans a -> b { guard x == 1; assign y = 0; }, a -> b { guard x == 9; assign y = 0; }; }
        system P;""",
        "E<> P.b && y <= 1 && x >= 4 && x <= 5",
    )
    assert checker.check(network, queries, DEFAULT)[0].satisfied is False
    for tuning in APPROXIMATE:
        (result,) = checker.check(network, queries, replace(DEFAULT, tuning={tuning}))
        assert result.satisfied is None
        assert tuning.value.replace("-", " ") in result.reason


def test_limits_leave_a_query_undecided():
    network, queries = read(COUNTERS.replace("40", "4000"), "A[] a >= 0")
    for limit, word in (({"memory": 10**6}, "memory"), ({"timeout": 0.05}, "time")):
        (result,) = checker.check(network, queries, replace(DEFAULT, **limit))
        assert result.satisfied is None
        assert f"{word} limit" in result.reason
