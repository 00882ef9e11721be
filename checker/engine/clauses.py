"""Brings a formula with clocks into clauses, each of which is as simple as a guard."""

from dataclasses import dataclass

from checker.model.build import conjunction, negation
from checker.model.expressions import TRUE, At, Binary, Deadlock, Expr, Unary
from checker.model.walk import has_clocks
from checker.source import Span, error

MAX_CLAUSES = 20_000


@dataclass(frozen=True)
class Clause:
    guard: Expr
    deadlock: bool | None = None

    def anchor(self) -> At | None:
        """A location outside which the clause cannot hold."""
        pending = [self.guard]
        while pending:
            match pending.pop():
                case At() as at:
                    return at
                case Binary("&&", left, right):
                    pending += [left, right]
        return None


def clauses_of(formula: Expr, span: Span, truth: bool = True) -> list[Clause]:
    """The formula has this truth where any of the clauses holds."""
    match formula:
        case Unary("!", operand):
            return clauses_of(operand, span, not truth)
        case Deadlock():
            return [Clause(TRUE, truth)]
        case Binary("&&" | "||" as junction, left, right) if has_clocks(formula):
            firsts, seconds = clauses_of(left, span, truth), clauses_of(right, span, truth)
            if (junction == "||") == truth:
                return firsts + seconds
            if len(firsts) * len(seconds) > MAX_CLAUSES:
                raise error(span, f"the formula has more than {MAX_CLAUSES} cases of clock values")
            return [
                Clause(
                    conjunction((first.guard, second.guard)),
                    second.deadlock if first.deadlock is None else first.deadlock,
                )
                for first in firsts
                for second in seconds
                if {first.deadlock, second.deadlock} != {True, False}
            ]
    return [Clause(formula if truth else negation(formula))]
