from fractions import Fraction

import pytest

import checker
from checker.model.results import Ending, ModelError
from tests.checker.engine.networks import loosely_coupled, read
from tests.checker.oracle.replay import Replay

BLINKER = """int[0,{most}] n; process P() {{ clock x; state s {{ x <= 30 }}; init s;
    trans s -> s {{ guard x >= 10; assign n++, x = 0; }}; }} system P;"""


def test_delays_spread_over_their_window_and_follow_the_seed():
    network, _ = read(BLINKER.format(most=9999))
    trace = checker.simulate(network, 1, Fraction(10_000))
    times = [step.time for step in trace.steps]
    gaps = {later - earlier for earlier, later in zip(times, times[1:], strict=False)}  # noqa: RUF007
    assert gaps == set(range(10, 31))
    assert (trace.ending, trace.end_time) == (Ending.REACHED, 10_000)
    assert trace == checker.simulate(network, 1, Fraction(10_000))
    assert trace != checker.simulate(network, 2, Fraction(10_000))


@pytest.mark.parametrize("seed", range(8))
def test_a_simulation_is_a_run(seed):
    network, (query, *_) = loosely_coupled(seed)
    trace = checker.simulate(network, seed, Fraction(40))
    assert trace.steps or trace.ending is Ending.STUCK
    assert Replay(network, query, trace).runs()


def test_a_run_that_goes_wrong_ends_in_an_error():
    network, _ = read(BLINKER.format(most=3))
    with pytest.raises(ModelError, match="'n' would be 4") as failure:
        checker.simulate(network, 1, Fraction(1000))
    assert len(failure.value.trace.steps) == 3


def test_a_run_in_which_time_stands_still_ends():
    network, _ = read("process P() { state s; urgent s; init s; trans s -> s {}; } system P;")
    assert checker.simulate(network, 1, Fraction(5)).end_time == 0
