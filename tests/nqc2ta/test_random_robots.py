"""Every search that may give a proof has the runs of the program as it stands.

Those runs come from simulation and from an unreduced search, which need not finish: whatever
extreme they show, a rung of the ladder that finishes must reach it too.

For a long campaign, give a range of seeds: ROBOT_SEEDS=100:2000 pytest -k random_robots
"""

import math
import time
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from unittest.mock import patch

import pytest

import checker
from checker.analysis.ladder import Ladder, Rung
from checker.analysis.observers import ANSWERED, WAITING, observe_waits
from checker.analysis.solver import Solver
from checker.engine.budget import Budget, LimitReached
from checker.engine.problem import Goal, Problem
from checker.model.queries import Form
from checker.model.results import Ending
from checker.options import Options
from checker.source import InputError
from nqc2ta.extract import loops
from nqc2ta.extract.firmware import TICKS_PER_MS
from tests.campaigns import seeds
from tests.checker.oracle.evaluate import Evaluator
from tests.checker.oracle.semantics import Semantics
from tests.nqc2ta.brick_harness import holds, model
from tests.nqc2ta.robots import Robot

DURATION = 400  # ms
CEILING = DURATION * TICKS_PER_MS
MOST_STATES = 15_000
MOST_SECONDS = 0.7
SIMULATIONS = 3
USUAL = Options(workers=1)
PLAIN = replace(USUAL, reduce=False)


def questions(robot, seed):
    if seed % 2:
        return [f"response: {robot.left} --> {robot.right}"]
    measured = "time" if seed % 4 else robot.pick(*"abc")
    return [f"{form} {{ {robot.right} }}: {measured}" for form in ("sup", "inf")]


def problem_of(built):
    """Its goals are the greatest and the least of a measure."""
    query = built.queries[0]
    if query.form is Form.RESPONSE:
        waits = observe_waits(built.network, query.condition, query.reply, query.span)
        problem, measure, conditions = waits.problem, waits.clock, (WAITING, ANSWERED)
    else:
        problem, measure = Problem(built.network), query.measures[0]
        conditions = query.condition, query.condition
    goals = (Goal(each, query.span, measure, k == 1, CEILING) for k, each in enumerate(conditions))
    return replace(problem, goals=tuple(goals))


def searched(problem, rung, options):
    """The greatest and the least value found, and whether there is no more to find."""
    solver = Solver(problem.network, Budget(options))
    search = solver.start(problem, rung)
    while not search.finished and max(search.stats.visited, search.stats.stored) < MOST_STATES:
        search.advance()
    greatest, least = (search.found(goal) and search.extreme(goal) for goal in problem.goals)
    return greatest[0] if greatest else -math.inf, least[0] if least else math.inf, search.finished


def moments(network, trace):
    """From when to when, in ticks, each discrete state of the run lasts."""
    semantics = Semantics(network)
    state, since = semantics.initial(), 0
    for step in trace.steps:
        yield since, step.time * TICKS_PER_MS, Evaluator(semantics, state)
        locations, values = list(state.locations), list(state.values)
        for process, edge in step.edges:
            locations[semantics.numbers[process.name]] = edge.target
        for change in step.changes:
            values[semantics.offsets[change.variable] + change.index] = change.new
        state = state._replace(locations=locations, values=values)
        since = step.time * TICKS_PER_MS
    yield since, trace.end_time * TICKS_PER_MS, Evaluator(semantics, state)


def simulated(built, seed):
    """The values that count towards the greatest, and those that count towards the least."""
    query, began = built.queries[0], None
    # Without a pace no steps are told as one idle stretch, which would hide what they change.
    trace = checker.simulate(replace(built.network, pace=None), seed, Fraction(DURATION))
    assert trace.ending is Ending.REACHED, "the brick has stopped time"
    for since, until, state in moments(built.network, trace):
        if query.form is not Form.RESPONSE:
            if state.value(query.condition):
                is_time = hasattr(query.measures[0], "clock")
                yield (until, since) if is_time else [state.value(*query.measures)] * 2
        elif state.value(query.reply):
            if began is not None:
                yield since - began, since - began
            began = None
        elif began is not None or state.value(query.condition):
            began = since if began is None else began
            yield until - began, math.inf


def known_extremes(build, asked):
    exact = build(*asked, reduce=False)
    seen = [(-math.inf, math.inf)]
    seen += (each for seed in range(SIMULATIONS) for each in simulated(exact, seed))
    with suppress(InputError):  # it has too many choices
        seen.append(searched(problem_of(exact), Rung(), PLAIN))
    return max(each[0] for each in seen), min(each[1] for each in seen)


def rungs_that_prove(problem):
    ladder = Ladder(problem, USUAL)
    climbs = (ladder.rungs(ladder.unknown[known:]) for known in range(len(ladder.unknown) + 1))
    return [rung for climb in climbs for rung in climb if rung.patience == 0]


def confirm_rungs(build, asked, choose):
    """Returns whether all the chosen rungs finished, and so were put to the test."""
    greatest, least = known_extremes(build, asked)
    with patch.object(loops, "LONG", 10):  # so that a timed loop can end within the duration
        problem = problem_of(build(*asked, reduce=True))
    found = {rung: searched(problem, rung, USUAL) for rung in choose(rungs_that_prove(problem))}
    for rung, (high, low, finished) in found.items():
        assert not finished or high >= min(greatest, CEILING), rung
        assert not finished or low <= least or least >= CEILING, rung
    return all(finished for *_, finished in found.values())


@pytest.mark.parametrize("seed", seeds("ROBOT", 8))
def test_no_rung_lacks_a_run(seed):
    robot = Robot(seed)
    asked = questions(robot, seed)
    print(robot, *asked, sep="\n")
    confirm_rungs(robot.model, asked, lambda rungs: [rungs[0], *robot.random.choices(rungs, k=2)])


@pytest.mark.parametrize(
    ("between", "other"),
    [
        pytest.param("", "", id="an irregular slot"),
        pytest.param("y = 1; y = 2; y = 3;", "while (true) n *= 3;", id="a bystander's share"),
        pytest.param("until (y == 1);", "Wait(3); y = 1;", id="a task that is waited for"),
        pytest.param("n = Random(30); n *= 2; if (n > 9) Wait(2);", "", id="an unknown value"),
        pytest.param("n = Random(30); if (n < 30) y = 1; else Wait(2);", "", id="the last band"),
        pytest.param("repeat (25) y = 1;", "", id="a counted loop"),
        pytest.param("ClearTimer(0); until (Timer(0) > 1) Wait(1);", "", id="accelerated laps"),
    ],
)
def test_no_rung_lacks_the_runs_that_one_shortcut_must_keep(between, other):
    program = f"""int x, y, n; task main() {{ start other; Wait(1); x = 1; {between} x = 2; }}
        task other() {{ {other} }}"""
    build = partial(model, program, fresh=True)
    assert confirm_rungs(build, ["response: x == 1 --> x == 2"], list)


def test_a_search_of_likely_values_proves_nothing():
    program = "int a; task main() { a = Random(200); a *= 3; }"
    assert holds(program, "E<> a == 111 and !main.running")


def result_of(robot, query, reduce=True):
    """It is undecided if it takes long."""
    built, end = robot.model(query, reduce=reduce), time.process_time() + MOST_SECONDS

    def give_up(_):
        if time.process_time() > end:
            raise LimitReached("it takes long")

    options = replace(USUAL, reduce=reduce, on_progress=give_up)
    (result,) = checker.check(built.network, built.queries, options, built.world)
    return result


@pytest.mark.parametrize("seed", seeds("ROBOT", 2))
def test_verdicts_fit_each_other_and_the_runs(seed):
    robot = Robot(f"verdicts {seed}")
    print(robot)
    arrow = f"{robot.left} --> {robot.right}"
    longest, shortest = known_extremes(robot.model, [f"response: {arrow}"])
    response, leads = (result_of(robot, each) for each in (f"response: {arrow}", arrow))
    if response.satisfied:
        assert leads.satisfied is not False
        assert response.worst * TICKS_PER_MS >= longest
        assert response.best * TICKS_PER_MS <= shortest
    elif response.triggered is False:
        assert longest == -math.inf
    if longest > 0:
        deadline = math.ceil(min(longest, CEILING) - 1) / TICKS_PER_MS
        assert not result_of(robot, f"{arrow} within {deadline}ms").satisfied
    if leads.satisfied is not None and (robot.fresh or "c = 0" in robot.program):
        assert result_of(robot, arrow, reduce=False).satisfied in (leads.satisfied, None)
