"""Questions about a network."""

from dataclasses import dataclass
from enum import Enum

from checker.model.expressions import TRUE, ClockRef, Expr
from checker.source import Span


class Form(Enum):
    POSSIBLY = "E<>"
    INVARIANTLY = "A[]"
    POTENTIALLY_ALWAYS = "E[]"
    EVENTUALLY = "A<>"
    LEADS_TO = "-->"
    WITHIN = "within"
    RESPONSE = "response"
    SUP = "sup"
    INF = "inf"


@dataclass(frozen=True, eq=False)
class Query:
    """`condition` is the only formula, the left side of an arrow, or the filter of a sup or inf.

    `reply` is the right side of an arrow, `deadline` is in ticks, and `measures` are what a sup
    or inf asks for.
    """

    text: str
    span: Span
    form: Form
    condition: Expr
    reply: Expr = TRUE
    deadline: int = 0
    measures: tuple[Expr | ClockRef, ...] = ()
