"""The verdicts on a subject's properties, from the engine that its model needs."""

from dataclasses import replace

import checker
from checker.model.queries import Form
from checker.model.results import Result
from checker.options import Options
from nqc2ta.jobs.subject import Subject
from nqc2ta.report import Constraint, Report, Verdict
from nqc2ta.report.explain import conclude, explain, explain_constraint
from nqc2ta.report.story import retell


def check(subject: Subject, report: Report) -> Report:
    """Raises `ModelError` if a run goes wrong."""
    model, options = subject.searched, with_memory_limit(subject.request.options)
    is_symbolic = _is_symbolic(subject)
    if subject.request.explain:
        searched = [] if is_symbolic else checker.removals(model.network, model.queries, options)
        report = replace(report, removals=(*model.removals, *searched))
    if is_symbolic:
        return _check_symbolically(subject, report, options)
    results = checker.check(model.network, model.queries, options, world=model.world)
    return replace(report, verdicts=tuple(_verdict(subject, result) for result in results))


def with_memory_limit(options: Options, searches: int = 1) -> Options:
    """By default, the `searches` that run at once share half of the machine's memory."""
    import psutil

    return replace(options, memory=options.memory or psutil.virtual_memory().total // 2 // searches)


def _is_symbolic(subject: Subject) -> bool:
    model = subject.searched
    asks_for_states = all(each.form in (Form.POSSIBLY, Form.INVARIANTLY) for each in model.queries)
    needs_it = bool(subject.unknowns(model) or model.network.queues)
    return needs_it or (subject.unbounded and asks_for_states)


def _check_symbolically(subject: Subject, report: Report, options: Options) -> Report:
    from checker.parametric import Method, synthesise

    model = subject.searched
    unknowns, assumed = subject.unknowns(model), subject.assumed(model)
    # Without --param it is a verdict that is asked for, rather than all the values.
    method = Method(subject.request.direction, stops_early=not subject.request.unknowns)
    verdicts, assumptions = [], list(report.assumptions)
    for each in synthesise(
        model.network, model.queries, unknowns, assumed, options, model.world, method
    ):
        verdict = replace(_verdict(subject, each.result), remarks=each.remarks)
        if each.constraint is not None:
            constraint = Constraint(each.constraint, each.fails, each.exact, each.example)
            explanation = explain_constraint(constraint, each.result)
            verdict = replace(verdict, explanation=explanation, constraint=constraint)
        verdicts.append(verdict)
        assumptions += each.assumptions
    return replace(report, verdicts=tuple(verdicts), assumptions=tuple(dict.fromkeys(assumptions)))


def _verdict(subject: Subject, result: Result) -> Verdict:
    request, model = subject.request, subject.searched
    if result.trace and result.query.form in (Form.EVENTUALLY, Form.POTENTIALLY_ALWAYS):
        result = replace(result, trace=replace(result.trace, waiting_since=None))  # no left side
    return Verdict(
        result,
        explain(result, subject.setting.unit, model.network.ticks_per_unit),
        retell(result.trace, model, conclude(result)) if result.trace else None,
        detailed=request.all_traces or len(model.queries) == 1 or not result.satisfied,
        repeat=request.command("--query", result.query.text),
    )
