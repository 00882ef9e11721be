"""Answers queries about a network with unknowns."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from checker.engine.budget import LimitReached
from checker.model.build import negation
from checker.model.expressions import Variable
from checker.model.network import Network, Process
from checker.model.queries import Form, Query
from checker.model.results import ModelError, Result
from checker.options import Options
from checker.parametric.allowance import Allowance
from checker.parametric.evaluation import counters_of, is_unbounded
from checker.parametric.formulas import NEVER, Formula, all_of, without
from checker.parametric.instances import Question, asking_for
from checker.parametric.reach import Reach, reach
from checker.parametric.unknowns import Unknowns
from checker.source import error

_FORMS = (Form.POSSIBLY, Form.INVARIANTLY, Form.WITHIN)
_SECONDS_FOR_A_TRACE = 10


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
) -> list[Synthesis]:
    """One answer for each query. The conditions of the `assumptions` restrict the unknowns."""
    for query in queries:
        if query.form not in _FORMS:
            hint = "only E<>, A[] and 'within' can be"
            raise error(query.span, f"'{query.form.value}' cannot be asked symbolically", hint)
    values = Unknowns(unknowns, assumptions)
    options, began = options or Options(), time.monotonic()
    answers, interrupted = [], False
    for number, query in enumerate(queries):
        share = options.timeout and (began + options.timeout - time.monotonic()) / (
            len(queries) - number
        )
        allowance = Allowance(replace(options, timeout=share and max(share, 0.001)))
        question = Question(network, query, world)
        known = Reach(obstacle="the search was interrupted", interrupted=True)
        known = known if interrupted else _decide(question, values, allowance)
        interrupted = known.interrupted
        try:
            answers.append(_answer(question, values, known, allowance))
        except LimitReached as limit:
            answers.append(Synthesis(Result(query, None, allowance.stats, reason=str(limit))))
    return answers


def _decide(question: Question, unknowns: Unknowns, allowance: Allowance) -> Reach:
    """A run reaches the goal of an `E<>`, and what an `A[]` or `within` rules out."""
    query = question.query
    goal = negation(query.condition) if query.form is Form.INVARIANTLY else query.condition
    possibly = replace(question, query=asking_for(goal, query))
    known = reach(question if query.form is Form.WITHIN else possibly, unknowns, allowance)
    if query.form is Form.WITHIN:
        trigger = known if known.interrupted else reach(possibly, unknowns, allowance)
        if not unknowns.space.includes(
            trigger.reached, all_of((unknowns.assumed, known.unreached))
        ):
            known.obstacle = trigger.obstacle or "for some values the left side can never hold"
        known.unreached = all_of((known.unreached, trigger.reached))
        known.interrupted = trigger.interrupted
    if question.network.over_approximate and known.reached != NEVER:
        known.reached, known.obstacle = NEVER, "the model is marked as an over-approximation"
    return known


def _answer(
    question: Question, unknowns: Unknowns, known: Reach, allowance: Allowance
) -> Synthesis:
    space, query = unknowns.space, question.query
    wants_a_run = query.form is Form.POSSIBLY
    holds, fails = (known.reached, known.unreached)[:: 1 if wants_a_run else -1]
    exact = space.is_empty(without(unknowns.assumed, holds, fails))
    satisfied = space.includes(holds, unknowns.assumed) if exact else None
    result = Result(query, satisfied, allowance.stats, reason=None if exact else known.obstacle)
    answer = Synthesis(result, exact=exact, assumptions=_assumptions(question.network, unknowns))
    if unknowns.symbols:
        answer = replace(
            answer, constraint=unknowns.text(holds, exact), fails=unknowns.text(fails, exact)
        )
    if satisfied == wants_a_run:
        with suppress(ModelError, KeyboardInterrupt):
            return _with_trace(answer, question, unknowns, known.reached, allowance.options)
    return answer


def _with_trace(
    answer: Synthesis, question: Question, unknowns: Unknowns, region: Formula, options: Options
) -> Synthesis:
    """The engine finds the run anew, and so checks the symbolic search as well."""
    values = unknowns.nearest(region)
    seconds = max(_SECONDS_FOR_A_TRACE, 2 * answer.result.stats.search_seconds)
    instance = replace(question.at(values), world=())
    found = Allowance(replace(options, timeout=seconds)).check(instance)
    if found.satisfied not in (None, answer.result.satisfied):
        raise AssertionError(f"the engine does not confirm the run at {list(values.values())}")
    example = {unknowns.names[unknowns.symbols[each]]: value for each, value in values.items()}
    result = replace(answer.result, trace=found.trace)
    return replace(answer, result=result, example=example) if found.trace else answer


def _assumptions(network: Network, unknowns: Unknowns) -> tuple[str, ...]:
    lines = []
    if unknowns.names:
        lines.append(
            f"unknowns are whole numbers, and not negative: {', '.join(unknowns.names.values())}"
        )
    counters = [each.name for each in counters_of(network) if is_unbounded(each)]
    if counters and not network.pace:
        lines.append(f"an int with no range never overflows: {', '.join(counters)}")
    return tuple(lines)
