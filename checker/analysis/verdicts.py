"""Answers a list of queries, and keeps the answers so far if a limit ends the check."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from checker.analysis import states
from checker.analysis.solver import Solver
from checker.analysis.time_locks import refuse_time_locks
from checker.analysis.waits import answer_deadline, answer_liveness
from checker.engine.budget import Budget, LimitReached
from checker.engine.warm_up import warm_up
from checker.model.network import Network, Process
from checker.model.queries import Form, Query
from checker.model.results import Result, Stats
from checker.options import Options

_INTERRUPTED = "the search was interrupted"


def verdicts(
    network: Network, queries: Sequence[Query], options: Options, world: Sequence[Process]
) -> list[Result]:
    results: dict[Query, Result] = {}
    reason = _INTERRUPTED
    try:
        warm_up(options.on_compile)
        budget = Budget(options)
        refuse_time_locks(Solver(network, budget), world)
        together = [query for query in queries if query.form in states.FORMS]
        groups = [together] * bool(together) + [[q] for q in queries if q not in together]
        for group in groups:
            results.update((result.query, result) for result in _answer(network, group, budget))
    except (LimitReached, MemoryError) as limit:
        reason = _reason(limit)
    except KeyboardInterrupt:
        pass
    answers = [
        results.get(query) or Result(query, None, Stats(), reason=reason) for query in queries
    ]
    return list(map(_without_witness, answers)) if network.over_approximate else answers


def _reason(limit: Exception) -> str:
    return "the machine ran out of memory" if isinstance(limit, MemoryError) else str(limit)


def _answer(network: Network, queries: list[Query], budget: Budget) -> Iterator[Result]:
    solver, first = Solver(network, budget), queries[0]
    unanswered = list(queries)
    try:
        if first.form in states.FORMS:
            for result in states.answer_states(solver, queries):
                unanswered.remove(result.query)
                yield result
        elif first.form in (Form.WITHIN, Form.RESPONSE):
            yield answer_deadline(solver, first)
        else:
            yield answer_liveness(solver, first)
    except (LimitReached, MemoryError) as limit:
        yield from (
            Result(query, None, solver.stats, reason=_reason(limit)) for query in unanswered
        )


def _without_witness(result: Result) -> Result:
    """Of an over-approximation, only "no run does this" carries over to what it stands for."""
    form = result.query.form
    rests_on_a_run = result.satisfied == (form in (Form.POSSIBLY, Form.POTENTIALLY_ALWAYS))
    if rests_on_a_run or (result.satisfied and form in (Form.SUP, Form.INF)):
        reason = "the model is marked as an over-approximation, so the run found may not be real"
        return replace(result, satisfied=None, reason=reason)
    return replace(result, attained=result.attained and False)
