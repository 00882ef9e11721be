"""The unknowns of a network, and the values that they are taken to have."""

from collections.abc import Mapping, Sequence

from checker.model.expressions import At, ClockBound, Deadlock, Variable
from checker.model.network import Network
from checker.model.queries import Query
from checker.model.walk import state_variables, walk
from checker.parametric import terms
from checker.parametric.constraints import Constraint, Undecided, cases
from checker.parametric.evaluation import Evaluation, Layout, is_unbounded
from checker.parametric.formulas import Formula, all_of, any_of, equal
from checker.parametric.space import Space
from checker.parametric.wording import describe
from checker.source import error


def declared(unknown: Variable) -> int:
    """The value that the model gives it."""
    return unknown.initial[0] if unknown.initial else 0


class Unknowns:
    """`starts` are convex, and together the `assumed` values. `given` includes them all."""

    def __init__(self, named: Mapping[str, Variable], assumptions: Sequence[Query]) -> None:
        self.space = Space()
        self.symbols = {v: terms.symbol(terms.Unknown(n)) for n, v in enumerate(named.values())}
        self.names = {self.symbols[variable]: name for name, variable in named.items()}
        ends = [each - max(variable.low, 0) for variable, each in self.symbols.items()]
        ends += [v.high - each for v, each in self.symbols.items() if not is_unbounded(v)]
        given = Constraint.free(self.space).narrowed(ends)
        if given is None:
            raise error("--param", "an unknown is never negative, but here its range is")
        self.starts, self.is_restricted = [given], bool(assumptions)
        for assumption in assumptions:
            self._assume(assumption)
        self.given = self.starts[0] if len(self.starts) == 1 else given
        self.assumed = any_of(start.formula for start in self.starts)

    def _assume(self, assumption: Query) -> None:
        formula, layout = assumption.condition, Layout(Network(()), self.symbols)
        if state_variables([formula]) - self.symbols.keys() or any(
            isinstance(node, At | ClockBound | Deadlock) for node in walk(formula)
        ):
            raise error(assumption.span, "an assumption can speak only of unknowns and constants")
        kept = []
        for start in self.starts:
            for case, holds in cases(start, lambda c: Evaluation(layout, (), (), c).truth(formula)):
                if isinstance(holds, Undecided):
                    raise error(assumption.span, f"this cannot be assumed: {holds}")
                kept += [case] * holds
        if not kept:
            hint = "unknowns are whole numbers, and not negative"
            raise error(assumption.span, "no values satisfy what is assumed", hint)
        self.starts = kept

    def text(self, region: Formula, whole: bool) -> str:
        """Leaves unsaid that no unknown is negative."""
        assumed = all_of((self.assumed, region))
        return describe(self.space, assumed, all_of(self.names), self.names, whole)

    def nearest(self, region: Formula) -> dict[Variable, int]:
        """Values in the region, each in turn as near as it can be to that in the model."""
        space, values = self.space, {}
        region = all_of((self.assumed, region))
        for variable, each in self.symbols.items():
            written, choices = declared(variable), []
            for sign in (1, -1):
                offset = sign * (each - written)
                if not space.is_empty(side := all_of((region, offset))):
                    choices.append(sign * space.least(offset, side, 0))
            values[variable] = written + min(choices, key=abs)
            region = all_of((region, equal(each, values[variable])))
        return values
