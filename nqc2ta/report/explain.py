"""What a result means, in a sentence."""

from fractions import Fraction

from checker.model.expressions import ClockRef
from checker.model.queries import Form
from checker.model.results import Result
from nqc2ta.report import Constraint

PLAIN = {
    (Form.POSSIBLY, True): "it can happen",
    (Form.POSSIBLY, False): "it happens in no run",
    (Form.INVARIANTLY, True): "it holds at every moment of every run",
    (Form.INVARIANTLY, False): "it does not always hold",
    (Form.POTENTIALLY_ALWAYS, True): "there is a run in which it holds throughout",
    (Form.POTENTIALLY_ALWAYS, False): "in every run it fails sooner or later",
    (Form.EVENTUALLY, True): "in every run it comes true sooner or later",
    (Form.EVENTUALLY, False): "there is a run in which it never comes true",
    (Form.LEADS_TO, True): "whenever the left side holds, the right side follows sooner or later",
    (Form.LEADS_TO, False): "there is a run in which the right side never follows the left",
    (Form.WITHIN, False): "the deadline can be missed",
    (Form.RESPONSE, False): "the right side can be arbitrarily late, or never come",
}
EXTREMES = {
    Form.SUP: ("greatest value", "least upper bound"),
    Form.INF: ("least value", "greatest lower bound"),
}
# What is so in the last state of a trace.
CONCLUSIONS = {
    Form.POSSIBLY: "here it holds",
    Form.INVARIANTLY: "here it is false",
    Form.WITHIN: "the deadline is missed",
}


def conclude(result: Result) -> str:
    shows_a_met_deadline = result.query.form is Form.WITHIN and result.satisfied
    return (not shows_a_met_deadline and CONCLUSIONS.get(result.query.form)) or "the run ends here"


def decimal(number: Fraction) -> str:
    return f"{float(number):.2f}".rstrip("0").rstrip(".")


def explain(result: Result, unit: str, ticks_per_unit: int) -> str:
    def time(value: Fraction) -> str:
        return f"{decimal(value)} {unit}".strip()

    def moment(value: Fraction) -> str:
        return time(value) if unit else f"time {time(value)}"

    query, trace = result.query, result.trace
    deadline = Fraction(query.deadline, ticks_per_unit)
    if result.satisfied is None:
        return result.reason or "the search did not finish"
    match query.form, result.satisfied:
        case Form.SUP | Form.INF, _:
            return _extremes(result, unit)
        case Form.WITHIN | Form.RESPONSE, True:
            worst = result.worst or Fraction(0)
            best = f"{decimal(result.best)} to " if result.best not in (None, worst) else ""
            if not result.attained:
                best = f"at least {decimal(result.best or Fraction(0))} and at most "
            slack = f", with {time(deadline - worst)} to spare" if query.form is Form.WITHIN else ""
            return f"it takes {best}{time(worst)}{slack}"
        case Form.WITHIN, False if trace and trace.waiting_since is not None:
            since = trace.waiting_since
            late = f"the right side has not followed by {moment(since + deadline)}"
            return f"the left side holds at {moment(since)}, and {late}"
        case Form.POSSIBLY, True if trace:
            return f"it can happen: one run gets there at {moment(trace.end_time)}"
        case Form.INVARIANTLY, False if trace:
            return f"there is a run in which it is false at {moment(trace.end_time)}"
    return PLAIN[query.form, result.satisfied]


def explain_constraint(constraint: Constraint, result: Result) -> str:
    if result.satisfied:
        restriction = f" that are assumed: {constraint.holds}" * (constraint.holds != "True")
        return f"it holds for all values{restriction}"
    if constraint.exact:
        never = constraint.holds == "False"
        return "it holds for no values" if never else f"it holds exactly when {constraint.holds}"
    known = {"holds": constraint.holds, "fails": constraint.fails}
    parts = [f"it {verb} when {where}" for verb, where in known.items() if where != "False"]
    return "; ".join([*parts, f"{'the rest' if parts else 'all'} is undecided: {result.reason}"])


def _extremes(result: Result, unit: str) -> str:
    query = result.query
    if result.triggered is False:
        return "there is no value, since the condition in braces never holds"
    values = [
        "unbounded" if value is None else f"{decimal(value)} {unit * isinstance(measure, ClockRef)}"
        for measure, value in zip(query.measures, result.values, strict=True)
    ]
    # A model's clock may only come near its bound, as under `x < 5`.
    is_bound = not unit and any(isinstance(each, ClockRef) for each in query.measures)
    return f"the {EXTREMES[query.form][is_bound]}: {', '.join(map(str.strip, values))}"
