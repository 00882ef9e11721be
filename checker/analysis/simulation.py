"""One run with random choices."""

import math
from fractions import Fraction

import numpy as np

from checker.analysis.traces import Witness, tell
from checker.engine.budget import Budget
from checker.engine.kernels import dbm
from checker.engine.kernels.layout import BOUND
from checker.engine.problem import Problem
from checker.engine.runs import Run
from checker.engine.search import RunTimeFault, Search
from checker.engine.strategy import Strategy
from checker.engine.tables import Compiled
from checker.engine.warm_up import warm_up
from checker.model.network import Network
from checker.model.results import Ending, ModelError, Trace
from checker.options import Options
from checker.source import error

_STEPS_WITHOUT_TIME = 10_000  # a model may go on moving while no time passes
_STEPS_PER_UNIT = 20
_MOST_STEPS = 2_000_000


def random_run(network: Network, seed: int, duration: Fraction, options: Options) -> Trace:
    ticks = max(math.ceil(duration * network.ticks_per_unit), 1)
    if ticks > dbm.MAX_CONSTANT:
        longest = dbm.MAX_CONSTANT // network.ticks_per_unit
        raise error("", f"a simulation can last at most {longest} units of time")
    warm_up(options.on_compile)
    compiled = Compiled(Problem(network, duration=ticks))
    search = Search(compiled, Strategy(recall=0, seed=seed), Budget(options))
    most = min(_STEPS_WITHOUT_TIME + int(_STEPS_PER_UNIT * duration), _MOST_STEPS)
    try:
        while not search.finished and search.stats.visited < most:
            search.advance()
    except RunTimeFault as fault:
        trace = tell(Witness(Run(fault.path, folded=False)), network)
        raise ModelError(fault.diagnostic, trace) from None
    last = search.store.node_count - 1
    if last >= most:
        return tell(Witness(Run(search.path(most), folded=False)), network)
    over = np.array([(dbm.encode(-ticks, False), 0, compiled.tables.stopwatch)], BOUND)
    run = Run(search.path(last, last=over), folded=False)
    if run.feasible:
        return tell(Witness(run), network)
    return tell(Witness(Run(search.path(last), folded=False), Ending.STUCK), network)
