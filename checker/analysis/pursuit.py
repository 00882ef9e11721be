"""Pursues goals until each is disproved or has a witness.

A *climb* goes up the rungs in which the same values are unknown. When it finds a path, a replay of
that path joins the race, and so does a climb that knows one more of the values that the path
guessed. Hunts join in if all that takes long.
"""

import math
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto

from checker.analysis.ladder import Flags, Ladder, Rung
from checker.analysis.race import Work
from checker.analysis.solver import NO_REPLAY, Solver, Stuck
from checker.analysis.traces import Witness
from checker.analysis.witnesses import Lead, replay_fault
from checker.engine.problem import Goal, Problem
from checker.engine.search import RunTimeFault, Search
from checker.model.build import binary, clock_comparison, conjunction
from checker.model.expressions import ClockRef, Const, Expr, Variable
from checker.source import InputError

_GROWTH = 4  # a finer search is expected to be at least this much larger
_REFINEMENT_LEAD, _HUNT_LAG, _IMPATIENCE = 60_000, 30_000, 300_000  # in effort
_LONG_REPLAY = 1_500_000
# Handicaps: each of these seldom succeeds once it has taken long.
_LATE_REPLAY, _HUNT, _LAST_RESORT = 8, 3, 4


@dataclass(frozen=True)
class Outcome:
    """A measure's `value` is None if it passes its ceiling. Without a witness it is a bound."""

    found: bool
    witness: Witness | None = None
    value: int | None = None


class Passing(Enum):
    """What it takes to accept that a measure passes its ceiling."""

    WITNESS = auto()
    FINE_RUNG = auto()
    ANY_RUNG = auto()


class Pursuit:
    """With `polish`, bounds will do for the extremes, and about so much effort goes into making
    the first ones tighter."""

    def __init__(
        self,
        solver: Solver,
        problem: Problem,
        polish: int | None = None,
        passing: Passing = Passing.WITNESS,
    ) -> None:
        self._solver, self._problem = solver, problem
        self._polish, self._passing = polish, passing
        self._ladder = Ladder(problem, solver.options)
        self._race = solver.race()
        self._open = list(problem.goals)
        self._bounds: dict[Goal, Outcome] = {}
        self._climbs: set[Flags] = set()
        self._has_climbed = False
        self._overshot: set[Rung] = set()  # where a path skipped laps, and so cannot be replayed
        self._tried: set[Rung] = set()
        self._polish_until = math.inf
        self._obstacle = NO_REPLAY
        self.decided: dict[Goal, Outcome] = {}

    def __iter__(self) -> Iterator[tuple[Goal, Outcome]]:
        """Each goal as it is decided."""
        told = 0
        for _ in self.work():
            yield from list(self.decided.items())[told:]
            told = len(self.decided)

    def work(self, until: Callable[[Mapping[Goal, Outcome]], bool] = lambda _: False) -> Work[None]:
        self._race.enter(self._begin())
        for _ in self._race:
            yield
            if until(self.decided):
                return
            if not self._open or self._solver.effort > self._polish_until:
                break
        if not all(goal in self._bounds for goal in self._open):
            raise Stuck(self._obstacle)
        self.decided |= {goal: self._bounds[goal] for goal in self._open}
        yield

    def _begin(self) -> Work[None]:
        for first_tries in (self._ladder.glances, self._ladder.probes):
            for rung in first_tries():
                yield from self._search(rung)
                yield
        if any(map(self._needs_witness, self._open)):
            for rungs in self._ladder.hunts():
                self._race.enter(self._hunt(rungs), -_HUNT_LAG, _HUNT)
        yield from self._climb(self._ladder.unknown)

    def _hunt(self, rungs: Iterable[Rung]) -> Work[None]:
        """It ends with the last climb, since one that never finds anything would never end."""
        for rung in rungs:
            if self._has_climbed or all(goal in self._bounds for goal in self._open):
                return
            yield from self._search(rung)
            yield

    def _climb(self, unknown: Flags) -> Work[None]:
        if unknown in self._climbs:
            return
        self._climbs.add(unknown)
        # A guess may also keep a search from ever finding a path, by closing a cycle.
        just_in_case = self._climb(unknown[1:])
        self._race.enter(just_in_case, -_IMPATIENCE, _LAST_RESORT)
        is_refined = False
        for rung in self._ladder.rungs(unknown):
            if self._ladder.is_loose(rung) and self._polish_until < math.inf:
                continue
            before = self._solver.stats.visited
            guessed = yield from self._search(rung)
            if not is_refined and (doubtful := [flag for flag in unknown if flag in guessed]):
                is_refined = True
                if unknown[1:] not in self._climbs:
                    self._race.leave(just_in_case)
                self._race.enter(self._climb(tuple(f for f in unknown if f is not doubtful[0])))
                self._race.hold_back(_REFINEMENT_LEAD)
            yield
            if rung in self._overshot:
                yield from self._search(replace(rung, accelerates=False))
            expected = _GROWTH * (self._solver.stats.visited - before)
            if self._solver.effort + expected > self._polish_until:
                break
            if is_refined and not self._ladder.is_loose(rung):
                break
        self._has_climbed |= not unknown
        if not is_refined:
            yield from self._climb(())

    def _search(self, rung: Rung) -> Work[Collection[Variable]]:
        """Returns the flags that the paths found rest on."""
        watched = list(self._open)
        problem = replace(self._problem, goals=tuple(watched))
        guessed: set[Variable] = set()
        try:
            search = self._solver.start(problem, rung)
        except InputError as failure:
            if rung.few or not self._problem.network.switches.likely:
                raise
            self._obstacle = failure.diagnostics[0].message  # too many choices for this rung
            return guessed
        while watched and not rung.gives_way(search.stats):
            try:
                self._solver.advance(search)
            except RunTimeFault as fault:
                lead = Lead(self._solver, problem, rung, fault.path)
                replay = replay_fault(self._solver, problem, rung, fault)
                self._enter_replay(replay, lead, rung)
                return lead.rests_on
            for goal in [each for each in watched if search.finished or search.settled(each)]:
                watched.remove(goal)
                if goal in self._open:
                    guessed.update(self._judge(search, rung, goal))
                if self._polish and search.settled(goal):
                    return guessed  # the other extreme would take as long as the ceiling is high
            yield
            watched = [goal for goal in watched if goal in self._open]
        return guessed

    def _judge(self, search: Search, rung: Rung, goal: Goal) -> Collection[Variable]:
        """For a goal that is settled, or a search that has finished."""
        if rung.lacks_runs and not search.settled(goal):
            return ()
        if not search.found(goal):
            self._decide(goal, Outcome(False))
            return ()
        value, target = None, goal.condition
        if goal.measure is not None:
            value = None if search.settled(goal) else search.extreme(goal)[0]
            target = _compared(goal, *search.target(goal))
            accepts = self._passing is Passing.FINE_RUNG and not rung.is_coarse
            if value is None and (accepts or self._passing is Passing.ANY_RUNG):
                self._decide(goal, Outcome(True))
                return ()
        if value is not None and self._polish and goal.minimise:
            self._tighten(goal, value)
            if not rung.is_coarse:
                self._decide(goal, self._bounds[goal])
            return ()
        path = search.path_to(goal)
        if path.is_accelerated and value is None:
            self._overshot.add(rung)
        lead = Lead(self._solver, self._problem, rung, path)
        replay = self._confirm(lead, goal, Goal(target, goal.span), value)
        if value is not None and self._polish:
            self._tighten(goal, value)
            if not rung.is_coarse:
                self._race.enter(self._attain(replay, goal), lead=sys.maxsize)
            elif not replace(rung, sleeps=False).is_coarse:  # a replay would make the bound exact
                self._enter_replay(replay, lead, rung)
        elif self._needs_witness(goal):
            self._enter_replay(replay, lead, rung)
            for hunt in set(self._ladder.near(rung, lead.unused)) - self._tried:
                self._tried.add(hunt)
                self._race.enter(self._search(hunt), handicap=_HUNT)
        return lead.rests_on

    def _enter_replay(self, replay: Work[None], lead: Lead, rung: Rung) -> None:
        """A run of many minutes, from a coarse rung or a hunt, must not hold up the search for a
        shorter one."""
        is_doubtful = (rung.is_coarse or rung.order) and lead.expected_effort > _LONG_REPLAY
        self._race.enter(replay, 0 if is_doubtful else lead.expected_effort, _LATE_REPLAY)

    def _needs_witness(self, goal: Goal) -> bool:
        return self._passing is Passing.WITNESS or goal.measure is None or not self._polish

    def _attain(self, replay: Work[None], goal: Goal) -> Work[None]:
        """No finer rung will be any tighter to speak of, so all that is left is to show a run."""
        yield from replay
        self._decide(goal, self._bounds[goal])

    def _confirm(self, lead: Lead, goal: Goal, target: Goal, value: int | None) -> Work[None]:
        replay = lead.replay(
            replace(self._problem, goals=(target,)),
            lambda search: search.path_to(target) if search.found(target) else None,
        )
        while goal in self._open:
            try:
                yield next(replay)
            except StopIteration as end:
                if end.value:
                    self._decide(goal, Outcome(True, Witness(end.value[1]), value))
                return

    def _tighten(self, goal: Goal, value: int) -> None:
        old = self._bounds.get(goal)
        if old and old.value is not None:
            value = (max if goal.minimise else min)(value, old.value)
        self._bounds[goal] = Outcome(True, None, value)
        if self._polish and all(each in self._bounds for each in self._open):
            self._polish_until = min(self._polish_until, self._solver.effort + self._polish)

    def _decide(self, goal: Goal, outcome: Outcome) -> None:
        if goal in self._open:
            self._open.remove(goal)
            self.decided[goal] = outcome


def outcome_of(solver: Solver, problem: Problem, passing: Passing = Passing.WITNESS) -> Outcome:
    """For a problem with one goal."""
    ((_, outcome),) = Pursuit(solver, problem, passing=passing)
    return outcome


def _compared(goal: Goal, value: int, op: str) -> Expr:
    assert goal.measure is not None
    if isinstance(goal.measure, ClockRef):
        return conjunction((goal.condition, clock_comparison(goal.measure, None, op, Const(value))))
    return conjunction((goal.condition, binary(op, goal.measure, Const(value))))
