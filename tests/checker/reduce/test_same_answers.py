"""Each reduction alone, and all together, give the answers of a search without any."""

from collections import Counter
from dataclasses import replace

import pytest

import checker
from checker import formats
from checker.model.expressions import FALSE
from checker.model.queries import Form
from checker.model.reductions import Reduction
from checker.model.results import ModelError
from checker.options import Options
from checker.source import Source
from tests.campaigns import seeds
from tests.checker.oracle.generate import random_case
from tests.checker.oracle.replay import Replay
from tests.checker.reduce.shapes import Counting, Crowd, Watched

ALL = Options(timeout=60)
PLAIN = replace(ALL, reduce=False)
MEANT_FOR = {
    Counting: (Reduction.SLICING, Reduction.DEAD_VARIABLES, Reduction.RANGES),
    Crowd: (Reduction.SYMMETRY,),
    Watched: (Reduction.OBSERVER_SLICING,),
}
QUICK = 12
LARGE = 3_000
GOES_WRONG = "goes wrong"


def answer(network, query, options):
    try:
        (result,) = checker.check(network, [query], options)
    except ModelError as failure:
        Replay(network, query, failure.trace).confirm_error()
        return GOES_WRONG
    assert result.satisfied is not None or result.triggered is False, result.reason
    is_small = all(variable.high < 100 for variable in network.variables)
    if result.trace and is_small and query.form in (Form.POSSIBLY, Form.INVARIANTLY):
        Replay(network, query, result.trace).confirm(result)
    elif result.trace:  # to confirm what it shows would take too many regions
        assert Replay(network, query, result.trace).runs()
    return result


def assert_same(query, found, expected, goes_wrong):
    if GOES_WRONG in (found, expected):
        # A search that ends at a witness may or may not have met the error on its way.
        other = found if expected == GOES_WRONG else expected
        assert goes_wrong
        assert other == GOES_WRONG or other.trace, "an error was missed"
        return
    assert (found.satisfied, found.values) == (expected.satisfied, expected.values)
    if query.form in (Form.WITHIN, Form.RESPONSE) and expected.satisfied:
        assert found.best <= expected.best
        assert found.worst == expected.worst if found.attained else found.worst >= expected.worst


def skip_if_large(stats):
    if stats.stored > LARGE:
        pytest.skip("too many states without reductions")


def compare(network, queries):
    everything = replace(queries[0], form=Form.POSSIBLY, condition=FALSE)
    whole = answer(network, everything, replace(PLAIN, on_progress=skip_if_large))
    for query in queries:
        expected = answer(network, query, PLAIN)
        used = {removal.reduction for removal in checker.removals(network, [query])}
        alone = [replace(ALL, reductions=frozenset([each])) for each in Reduction if each in used]
        for options in (*alone, ALL):
            assert_same(query, answer(network, query, options), expected, whole == GOES_WRONG)


@pytest.mark.parametrize("seed", seeds("REDUCE", QUICK))
@pytest.mark.parametrize("shape", MEANT_FOR)
def test_shapes(shape, seed):
    writer = shape(seed)
    network, queries = writer.case()
    print(writer.text)
    compare(network, queries)


@pytest.mark.parametrize("seed", seeds("REDUCE", 3))
def test_networks_of_no_particular_shape(seed):
    compare(*random_case(f"reduce {seed}"))


@pytest.mark.parametrize("shape", MEANT_FOR)
def test_the_shapes_set_their_reductions_off(shape):
    cases = (shape(seed).case() for seed in range(QUICK))
    used = Counter(
        kind for case in cases for kind in {r.reduction for r in checker.removals(*case)}
    )
    assert all(used[reduction] >= 3 for reduction in MEANT_FOR[shape]), used


@pytest.mark.parametrize("seed", seeds("REDUCE", 3))
@pytest.mark.parametrize("shape", MEANT_FOR)
def test_a_reduced_export_gives_the_proofs_again_and_nothing_else(shape, seed):
    network, queries = shape(seed).case()
    for query in queries:
        small, asked = checker.reduced(network, [query])
        text = formats.write_model(small, ".xta", asked)
        copy = formats.parse_model(Source("copy", text), ".xta")
        expected = answer(network, query, PLAIN)
        if expected == GOES_WRONG or expected.trace:
            continue
        (found,) = checker.check(copy.network, formats.own_queries(copy), ALL)
        assert found.satisfied == (None if expected.values else expected.satisfied)
