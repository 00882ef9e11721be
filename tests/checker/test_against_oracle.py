"""Random networks get the same answers from the engine and from the region graph.

For a long campaign, give a range of seeds: ORACLE_SEEDS=1000:5000 pytest -k against_oracle
"""

from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import pytest

import checker
from checker import formats
from checker.analysis.ladder import Rung
from checker.model.results import ModelError
from checker.model.walk import walk
from checker.options import Options
from checker.source import InputError, Source
from tests.campaigns import seeds
from tests.checker.oracle.answers import Oracle, TooLarge
from tests.checker.oracle.compare import confirm_answer, confirm_result, disagreement, shrink
from tests.checker.oracle.describe import describe
from tests.checker.oracle.generate import polling_case, random_case, twin_case

# The time limit turns a search that never ends into a failure.
USUAL = Options(timeout=20)
PLAIN = replace(USUAL, reduce=False)
SEARCHES = (
    USUAL,
    replace(PLAIN, order="dfs"),
    replace(USUAL, order="random"),
    replace(PLAIN, order="bfs", trace="shortest"),
    replace(USUAL, trace="fastest"),
)


@lru_cache(maxsize=10)
def small_case(seed):
    """A network in which no run goes wrong, and for each query its oracle and answer."""
    network, queries = random_case(seed)
    answers = {}
    for query in queries:
        with suppress(TooLarge):
            oracle = Oracle(network, query)
            answers[query] = oracle, oracle.answer()
            if oracle.regions.error_seen:
                return small_case(f"{seed}, again")
    return network, answers


def compare(network, queries, *searches):
    for query in queries:
        if disagreement(network, query, searches):
            small = shrink(network, query, lambda *case: disagreement(*case, searches))
            pytest.fail(f"{disagreement(*small, searches)}\n{describe(*small)}", pytrace=False)


@pytest.mark.parametrize("seed", seeds("ORACLE", 15))
def test_random_networks(seed):
    compare(*random_case(seed), SEARCHES[seed % len(SEARCHES)])


@pytest.mark.parametrize("seed", seeds("ORACLE", 3))
def test_polling_controllers_with_and_without_reductions(seed):
    compare(*polling_case(seed), PLAIN, USUAL)


@pytest.mark.parametrize("case", [random_case, polling_case])
@pytest.mark.parametrize("seed", seeds("ORACLE", 3))
def test_the_searches_kept_for_large_models(seed, case, monkeypatch):
    monkeypatch.setattr(Rung, "gives_way", lambda rung, _: rung.probe)
    compare(*case(seed), USUAL)


@pytest.mark.parametrize("seed", seeds("ORACLE", 3))
def test_twin_processes(seed):
    compare(*twin_case(seed), USUAL)


def refuses(network, query, world):
    try:
        checker.check(network, [query], USUAL, world)
    except ModelError:
        return True
    return False


@pytest.mark.parametrize("seed", seeds("ORACLE", 10))
def test_a_world_is_refused_if_it_can_stop_time(seed):
    network, queries = small_case(seed)
    network, query = replace(network, must_diverge=True), next(iter(queries))
    invariants = (place.invariant for process in network.processes for place in process.locations)
    # The last tick before a strict invariant runs out may be taken for a stop.
    strict = any(getattr(node, "strict", False) for node in walk(*invariants))
    with suppress(TooLarge):
        stops = Oracle(network, query).can_stop_time()
        assert refuses(network, query, network.processes) in ({stops, True} if strict else {stops})


@pytest.mark.parametrize("seed", seeds("ORACLE", 3))
def test_a_world_around_a_controller_is_refused_if_a_missing_edge_stops_time(seed):
    network, (query, *_) = polling_case(seed)
    world, *tasks = network.processes
    assert not refuses(network, query, [world])
    world = replace(world, edges=world.edges[:-1])
    network = replace(network, processes=(world, *tasks))
    with suppress(TooLarge):
        assert refuses(network, query, [world]) or not Oracle(network, query).can_stop_time()


@pytest.mark.parametrize("seed", seeds("ORACLE", 5))
def test_queries_asked_together(seed):
    network, queries = small_case(seed)
    for result, (oracle, answer) in zip(
        checker.check(network, [*queries], USUAL), queries.values(), strict=True
    ):
        confirm_result(result, oracle, answer, USUAL)


@pytest.mark.parametrize("suffix", [".xml", ".xta", ".tck"])
@pytest.mark.parametrize("seed", seeds("ORACLE", 5))
def test_answers_survive_export_and_import(seed, suffix):
    network, queries = small_case(seed)
    try:
        text = formats.write_model(network, suffix, [*queries])
    except InputError as refusal:
        assert "cannot hold" in str(refusal)
        assert "priorit" in str(refusal) or network.rendezvous
        return
    copy = formats.parse_model(Source("copy", text), suffix)
    results = checker.check(copy.network, formats.own_queries(copy), PLAIN)
    for result, (_, answer) in zip(results, queries.values(), strict=True):
        confirm_answer(result, answer, copy.network.ticks_per_unit, PLAIN)
