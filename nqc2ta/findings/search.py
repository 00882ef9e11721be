"""Asking the model checker, within an effort that is counted in states and not in seconds."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import checker
from checker.engine.budget import LimitReached
from checker.model.expressions import Ref
from checker.model.network import Process
from checker.model.queries import Query
from checker.model.results import Ending, ModelError, Stats, Trace
from checker.options import Options
from checker.source import InputError, Span
from nqc2ta.extract import Actor, Extraction, Role
from nqc2ta.findings.narrowing import has_wild_counts, narrow_models, steady_models
from nqc2ta.report.story import retell

WORK_PER_SEARCH, WORK_IN_ALL = 400_000, 700_000
PROCESSOR_SECONDS = 4  # only for a slow machine, or for states that are unusually dear
NARROW_SHARE = 0.08
SEEDS = range(4)
RANDOM_MILLISECONDS, STEADY_MILLISECONDS = 30_000, 90_000  # of a run, for all tasks together
TOO_MANY = "there are too many runs for a quick check; --timeout 60 searches for a minute"
_INTERRUPTED = "the search was interrupted"


class Answer(NamedTuple):
    """Whether an alarm can ring: with a run of the `model` if so, and a `reason` if unknown."""

    is_possible: bool | None
    trace: Trace | None
    model: Extraction
    reason: str | None = None


Attempt = Callable[[list[Query]], Iterable[tuple[Query, Answer]]]


class WorldError(InputError):
    """The world stops time, or goes wrong in some other way, at the end of the `story`."""

    def __init__(self, failure: ModelError, model: Extraction) -> None:
        super().__init__(*failure.diagnostics)
        self.story = retell(failure.trace, model, "here the run goes wrong")


class Searcher:
    """A timeout in the options takes the place of the limits on states and processor time."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self._is_quick = options.timeout is None
        self._work = 0
        # Compiling the engine, before the first search, does not count.
        self._now = time.process_time if self._is_quick else time.monotonic
        self._began: float | None = None
        self._too_late = (
            TOO_MANY if self._is_quick else f"the time limit of {options.timeout:g} s was reached"
        )
        self._is_interrupted = False

    def vet_world(self, model: Extraction) -> str | None:
        """Raises `WorldError` if it can stop time. Gives a reason if that stays unknown."""
        return self._check(model, model.queries, 1, model.world)[0].reason

    def answers(self, model: Extraction, share: float, *, likely: bool) -> list[Answer]:
        """One for each query. Only the full model can refute; a narrow one and a few random runs
        find what lies too deep in it. The latter come first if the alarms are `likely` to ring."""
        answers = dict.fromkeys(model.queries, Answer(None, None, model, TOO_MANY))
        narrow = narrow_models(model)

        def search(queries: list[Query]) -> Iterable[tuple[Query, Answer]]:
            found = zip(queries, self._check(model, queries, share), strict=True)
            is_wild = has_wild_counts(model)
            return ((query, answer) for query, answer in found if not (is_wild and answer.trace))

        def probe(part: Extraction, queries: list[Query]) -> Iterable[tuple[Query, Answer]]:
            found = zip(queries, self._check(part, queries, share * NARROW_SHARE), strict=True)
            return ((query, answer) for query, answer in found if answer.is_possible)

        searches: list[Attempt] = [*(partial(probe, part) for part in narrow), search]
        plays = [(part, 0, STEADY_MILLISECONDS) for part in steady_models(model) if not likely]
        plays += [([model, *narrow][-1], seed, RANDOM_MILLISECONDS) for seed in SEEDS]
        runs: list[Attempt] = [partial(self._stumbled_on, *play) for play in plays if share == 1]
        for attempt in runs + searches if likely else searches + runs:
            undecided = [query for query, answer in answers.items() if answer.is_possible is None]
            if undecided and not self._is_interrupted:
                answers.update(attempt(undecided))
        return list(answers.values())

    def _check(
        self,
        model: Extraction,
        queries: Sequence[Query],
        share: float,
        world: Sequence[Process] = (),
    ) -> list[Answer]:
        reason = _INTERRUPTED if self._is_interrupted else self._too_late
        try:
            if not self._is_interrupted and not self._is_late():
                results = checker.check(model.network, queries, self._limited(share), world)
                self._is_interrupted = any(each.reason == _INTERRUPTED for each in results)
                return [Answer(each.satisfied, each.trace, model, each.reason) for each in results]
        except ModelError as failure:
            _blame_the_world(failure, model)
            reason = "a run reaches for a variable that the brick does not have"
        return [Answer(None, None, model, reason)] * len(queries)

    def _stumbled_on(
        self, model: Extraction, seed: int, duration: int, queries: Sequence[Query]
    ) -> Iterator[tuple[Query, Answer]]:
        if self._is_late(grace=1.1):
            return
        tags = (edge.tag for process in model.network.processes for edge in process.edges)
        tasks = {tag.who for tag in tags if isinstance(tag, Role) and tag.actor is Actor.TASK}
        try:
            trace = checker.simulate(model.network, seed, Fraction(duration, len(tasks)))
        except ModelError as failure:
            _blame_the_world(failure, model)
            trace = failure.trace
        alarms = {query.condition: query for query in queries}
        for count, step in enumerate(trace.steps, 1):
            for change in step.changes:
                if query := alarms.pop(Ref(change.variable), None):
                    run = Trace(trace.steps[:count], step.until or step.time, Ending.REACHED)
                    yield query, Answer(True, run, model)

    def _is_late(self, grace: float = 1) -> bool:
        seconds = PROCESSOR_SECONDS * grace if self._is_quick else self._options.timeout or 0
        return self._began is not None and self._now() - self._began > seconds

    def _limited(self, share: float) -> Options:
        """A search with a `share` below 1 keeps to that even with a timeout."""
        options, before = self._options, self._work
        most = self._work + WORK_PER_SEARCH * share
        if self._is_quick:  # a small search is always granted
            most = min(most, max(WORK_IN_ALL, self._work + WORK_PER_SEARCH / 20))

        def spend(stats: Stats) -> None:
            self._work = before + stats.visited + 3 * stats.discrete  # roughly as the time goes
            self._began = self._began or self._now()
            if self._is_late():
                raise LimitReached(self._too_late)
            if self._work > most and (share < 1 or self._is_quick):
                raise LimitReached(TOO_MANY)
            if options.on_progress:
                options.on_progress(stats)

        # One thread always finds the same run.
        workers = options.workers or (1 if self._is_quick else None)
        return replace(options, on_progress=spend, workers=workers, timeout=None)


def _blame_the_world(failure: ModelError, model: Extraction) -> None:
    """Unless it is the program that went wrong, with a wild index."""
    where = failure.diagnostics[0].where
    files = {each.span.source for process in model.world for each in process.locations}
    if failure.trace.ending is Ending.STUCK or (isinstance(where, Span) and where.source in files):
        raise WorldError(failure, model) from None
