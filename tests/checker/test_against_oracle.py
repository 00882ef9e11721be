"""Random networks get the same answers from the engine and from the region graph.

For a long campaign, give a range of seeds: ORACLE_SEEDS=1000:5000 pytest -k against_oracle
"""

import os

import pytest

from checker.options import Options
from tests.checker.oracle.compare import disagreement, shrink
from tests.checker.oracle.describe import describe
from tests.checker.oracle.generate import polling_case, random_case

SEARCHES = (
    Options(),
    Options(reduce=False, order="dfs"),
    Options(order="random"),
    Options(reduce=False, order="bfs", trace="shortest"),
    Options(trace="fastest"),
)


def seeds(quick):
    return range(*map(int, os.environ.get("ORACLE_SEEDS", f"0:{quick}").split(":")))


def compare(network, queries, *searches):
    for query in queries:
        if disagreement(network, query, searches):
            small = shrink(network, query, lambda *case: disagreement(*case, searches))
            pytest.fail(f"{disagreement(*small, searches)}\n{describe(*small)}", pytrace=False)


@pytest.mark.parametrize("seed", seeds(25))
def test_random_networks(seed):
    compare(*random_case(seed), SEARCHES[seed % len(SEARCHES)])


@pytest.mark.parametrize("seed", seeds(4))
def test_polling_controllers_with_and_without_reductions(seed):
    compare(*polling_case(seed), Options(reduce=False), Options(reduce=True))
