"""TChecker reaches, in the .tck export of a random network, just what the engine reaches.

For a long campaign, give a range of seeds: TCHECKER_SEEDS=100:5000 pytest -k against_tchecker
"""

import itertools
import shutil

import pytest

import checker
from checker.formats import write_model
from checker.options import Options
from tests.campaigns import seeds
from tests.checker.formats.test_export import reaches_in_tchecker
from tests.checker.oracle.generate import larger_case

FEWEST_STATES = 20  # many random networks stop at once


@pytest.mark.skipif(shutil.which("tck-reach") is None, reason="TChecker is not installed")
@pytest.mark.parametrize("seed", seeds("TCHECKER", 10))
def test_random_networks(seed):
    for draw in itertools.count():
        network, queries = larger_case(f"{seed}, {draw}")
        results = checker.check(network, queries, Options(reduce=seed % 2 == 0, timeout=60))
        if max(result.stats.visited for result in results) >= FEWEST_STATES:
            break
    text = write_model(network, ".tck", queries)
    for number, result in enumerate(results, 1):
        assert result.satisfied is reaches_in_tchecker(text, f"query{number}")
