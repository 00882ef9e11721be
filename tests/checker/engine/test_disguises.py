"""Large constants and many clocks, which the region graph cannot bear, change no answer.

For a long campaign, give a range of seeds: DISGUISE_SEEDS=100:2000 pytest -k disguises
"""

import random
from dataclasses import replace

import pytest

import checker
from checker.analysis.states import TOO_LONG
from checker.engine.kernels.dbm import MAX_CONSTANT
from checker.model.results import ModelError
from checker.options import Options, Tuning
from tests.campaigns import seeds
from tests.checker.engine.disguises import multiplied, slowed
from tests.checker.engine.networks import loosely_coupled
from tests.checker.oracle.generate import random_case

USUAL = Options(timeout=3)
# On both sides of where an entry outgrows one byte and two, and close to the largest constant.
FACTORS = (10, 21, 31, 63, 2730, 5461, 8191, 16383, 10**6, MAX_CONSTANT // 6, MAX_CONSTANT // 4)


def answer(network, query, options):
    """None if a run goes wrong, which a search may or may not meet, or it is too hard to decide."""
    try:
        (result,) = checker.check(network, [query], options)
    except ModelError:
        return None
    if result.satisfied is None and result.triggered is None:
        assert result.reason == TOO_LONG or "time limit" in result.reason
        return None
    times = (result.best, result.worst) if result.satisfied and not options.reduce else ()
    return result.satisfied, result.values, times


@pytest.mark.parametrize("seed", seeds("DISGUISE", 12))
def test_disguised_networks(seed):
    chance = random.Random(seed)
    network, queries = (loosely_coupled if seed % 6 == 0 else random_case)(f"disguise {seed}")
    factor, copies = chance.choice(FACTORS), chance.choice((1, 4, 9))
    tuning = {each for each in (Tuning.MINIMAL, Tuning.ALL_CLOCKS) if chance.random() < 0.3}
    options = replace(USUAL, reduce=chance.random() < 0.4)
    disguised, asked = slowed(*multiplied(network, queries, copies, seed), factor)
    for query, same in zip(queries, asked, strict=True):
        if same.deadline < MAX_CONSTANT:
            expected = answer(network, query, options)
            found = answer(disguised, same, replace(options, tuning=tuning))
            assert found == expected or None in (found, expected), query.text
