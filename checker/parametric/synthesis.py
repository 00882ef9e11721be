"""Answers queries about a network with unknowns."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from checker.engine.budget import LimitReached
from checker.model.build import negation
from checker.model.expressions import Deadlock, Variable
from checker.model.network import Network, Process
from checker.model.queries import Form, Query
from checker.model.queues import MOST_ROOM, bounded
from checker.model.results import ModelError, Result, Stats
from checker.model.walk import walk
from checker.options import Options
from checker.parametric.allowance import Allowance
from checker.parametric.evaluation import counters_of, is_unbounded
from checker.parametric.formulas import NEVER, Formula, all_of, without
from checker.parametric.instances import Question, asking_for
from checker.parametric.reach import Method, Reach, reach, watches_clocks
from checker.parametric.unknowns import Unknowns
from checker.source import error

_FORMS = (Form.POSSIBLY, Form.INVARIANTLY, Form.WITHIN)
_SECONDS_FOR_A_TRACE = 10
_SHARE_OF_TRIGGER = 0.5


@dataclass(frozen=True)
class Synthesis:
    """The `result` is satisfied if the query holds for all assumed values, and undecided unless
    every value is decided, which makes the answer `exact`. Its trace is for the `example` values.

    `constraint` and `fails` are Python expressions for where the query is known to hold and to
    fail. They are None if there are no unknowns.
    """

    result: Result
    constraint: str | None = None
    fails: str | None = None
    exact: bool = False
    example: Mapping[str, int] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()


def synthesise(
    network: Network,
    queries: Sequence[Query],
    unknowns: Mapping[str, Variable],
    assumptions: Sequence[Query] = (),
    options: Options | None = None,
    world: Sequence[Process] = (),
    method: Method | None = None,
) -> list[Synthesis]:
    """One answer for each query. The conditions of the `assumptions` restrict the unknowns.

    Raises `ModelError` if there are no unknowns and a run goes wrong.
    """
    for query in queries:
        _refuse_if_unsuited(query, network)
    values, method = Unknowns(unknowns, assumptions), method or Method()
    options, began = options or Options(), time.monotonic()
    answers: list[Synthesis] = []
    known = Reach()
    for number, query in enumerate(queries):
        left = options.timeout and max(began + options.timeout - time.monotonic(), 0.001)
        allowance = Allowance(replace(options, timeout=left and left / (len(queries) - number)))
        if known.interrupted:
            answers.append(Synthesis(Result(query, None, Stats(), reason=known.obstacle)))
            continue
        question = Question(network, query, world)
        known = _decide(question, values, allowance, method)
        if any(each.remarks == known.contents for each in answers):
            known.contents = ()
        try:
            answers.append(_answer(question, values, known, allowance, method))
        except LimitReached as limit:
            answers.append(Synthesis(Result(query, None, allowance.stats, reason=str(limit))))
    return answers


def _refuse_if_unsuited(query: Query, network: Network) -> None:
    if query.form not in _FORMS:
        message = f"'{query.form.value}' cannot be asked with unknowns or unbounded channels"
        raise error(query.span, message, "E<>, A[] and 'within' can")
    if network.queues and Deadlock() in walk(query.condition):
        raise error(query.span, "'deadlock' cannot be asked with unbounded channels")
    if network.queues and watches_clocks(query):
        raise error(query.span, "with unbounded channels, neither side can speak of a clock")


def _decide(question: Question, unknowns: Unknowns, allowance: Allowance, method: Method) -> Reach:
    """A run reaches the goal of an `E<>`, and what an `A[]` or `within` rules out."""
    query, thorough = question.query, replace(method, stops_early=False)
    goal = negation(query.condition) if query.form is Form.INVARIANTLY else query.condition
    possibly = replace(question, query=asking_for(goal, query))
    if query.form is not Form.WITHIN:
        known = reach(
            possibly, unknowns, allowance, thorough if query.form is Form.POSSIBLY else method
        )
    else:
        # No value is safe until the left side is known to hold, and either search may never end.
        with allowance.share(_SHARE_OF_TRIGGER):
            trigger = reach(possibly, unknowns, allowance, thorough)
        known = Reach() if trigger.interrupted else reach(question, unknowns, allowance, method)
        never_missed = all_of((unknowns.assumed, known.unreached))
        if not unknowns.space.is_empty(all_of((never_missed, trigger.unreached))):
            known.obstacle = "the left side can never hold, so there is nothing to wait for"
        known.unreached = all_of((known.unreached, trigger.reached))
        known.obstacle = known.obstacle or trigger.obstacle
        known.interrupted |= trigger.interrupted
    if question.network.over_approximate and known.reached != NEVER:
        known.reached, known.obstacle = NEVER, "the model is marked as an over-approximation"
    return known


def _answer(
    question: Question, unknowns: Unknowns, known: Reach, allowance: Allowance, method: Method
) -> Synthesis:
    space, query = unknowns.space, question.query
    wants_a_run = query.form is Form.POSSIBLY
    holds, fails = (known.reached, known.unreached)[:: 1 if wants_a_run else -1]
    exact = space.is_empty(without(unknowns.assumed, holds, fails))
    satisfied: bool | None = space.is_empty(all_of((unknowns.assumed, fails)))
    if not exact and (satisfied or not method.stops_early):
        satisfied = None
    answer = Synthesis(
        Result(query, satisfied, allowance.stats, reason=None if exact else known.obstacle),
        unknowns.text(holds, exact) if unknowns.symbols else None,
        unknowns.text(fails, exact) if unknowns.symbols else None,
        exact,
        remarks=known.contents,
        assumptions=_assumptions(question.network, unknowns),
    )
    seconds = max(_SECONDS_FOR_A_TRACE, 2 * allowance.elapsed)
    options = replace(allowance.options, timeout=seconds)
    if satisfied == wants_a_run:
        with suppress(ModelError, KeyboardInterrupt):
            return _with_trace(answer, question, unknowns, known.reached, options)
    elif known.goes_wrong and not unknowns.symbols:
        _run_of(question, options)
    return answer


def _with_trace(
    answer: Synthesis, question: Question, unknowns: Unknowns, region: Formula, options: Options
) -> Synthesis:
    """The engine finds the run anew, and so checks the symbolic search as well."""
    values = unknowns.nearest(region)
    found = _run_of(question.at(values), options)
    if not question.network.queues and found.satisfied not in (None, answer.result.satisfied):
        raise AssertionError(f"the engine does not confirm the run at {list(values.values())}")
    example = {unknowns.names[unknowns.symbols[each]]: value for each, value in values.items()}
    result = replace(answer.result, trace=found.trace)
    return replace(answer, result=result, example=example) if found.trace else answer


def _run_of(question: Question, options: Options) -> Result:
    """Asks the engine, with more and more room in the queues until it finds a run."""
    network, room = question.network, 1
    allowance = Allowance(replace(options, trace="shortest") if network.queues else options)
    allowance.warm_up()
    while True:
        finite = bounded(network, dict.fromkeys(network.queues, room))
        result = allowance.check(Question(finite, question.query))
        if result.trace or not network.queues or room >= MOST_ROOM:
            return result
        room *= 2


def _assumptions(network: Network, unknowns: Unknowns) -> tuple[str, ...]:
    lines = []
    if unknowns.names:
        lines.append(
            f"unknowns are whole numbers, and not negative: {', '.join(unknowns.names.values())}"
        )
    if unknowns.is_restricted:
        lines.append(unknowns.text(unknowns.assumed, whole=True))
    counters = [each.name for each in counters_of(network) if is_unbounded(each)]
    if counters and not network.pace:
        lines.append(f"an int with no range never overflows: {', '.join(counters)}")
    return tuple(lines)
