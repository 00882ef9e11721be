"""The decision procedure: z3, over the integers. Nothing else here knows z3.

Questions go to it as SMT-LIB text, which costs a fraction of building them from Python objects.
"""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Any

import z3

from checker.engine.budget import LimitReached
from checker.parametric import terms
from checker.parametric.formulas import Formula, Junction, all_of, any_of, atoms, equal, opposite
from checker.parametric.terms import Point, Quotient, Term

_PATIENCE_MS = 10_000
_GAVE_UP = "the decision procedure gave up on a constraint"
_VALUE = re.compile(r"\(s(\d+) (\(- )?(\d+)\)")


class Decider:
    def __init__(self) -> None:
        self._context = z3.Context()
        self._declared: set[Term] = set()
        self._ask(f"(set-option :timeout {_PATIENCE_MS})(set-option :ctrl_c false)")

    def example(self, formula: Formula) -> Point | None:
        """A point of the set, if there is one."""
        used = _symbols(formula)
        declarations = _declarations(used - self._declared)
        self._declared |= used
        verdict = self._ask(f"{declarations}(push)(assert {_text(formula)})(check-sat)").strip()
        if verdict == "sat":
            values = self._ask(f"(get-value ({' '.join(map(_name, used))}))(pop)")
            found = _VALUE.findall(values)
            return {1 << int(at): -int(size) if minus else int(size) for at, minus, size in found}
        self._ask("(pop)")
        if verdict != "unsat":
            raise LimitReached(_GAVE_UP)
        return None

    def eliminate(self, formula: Formula, hidden: Collection[Term]) -> Formula:
        """The points that some values of the `hidden` symbols complete to a point of the set."""
        bound = "".join(f"({_name(each)} Int)" for each in hidden)
        free = _declarations(_symbols(formula).difference(hidden))
        text = f"{free}(assert (exists ({bound}) {_text(formula)}))"
        tactic = z3.Then("qe-light", "qe", "simplify", ctx=self._context)
        try:
            (question,) = z3.parse_smt2_string(text, ctx=self._context)
            return _formula(z3.TryFor(tactic, _PATIENCE_MS, self._context)(question).as_expr())
        except z3.Z3Exception:
            raise LimitReached(_GAVE_UP) from None

    def _ask(self, commands: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), commands))


def _symbols(formula: Formula) -> set[Term]:
    return {each for atom in atoms(formula) for each in terms.symbols(atom)}


def _name(symbol: Term) -> str:
    return f"s{symbol.bit_length() - 1}"


def _declarations(symbols: Collection[Term]) -> str:
    return "".join(f"(declare-const {_name(each)} Int)" for each in sorted(symbols))


def _text(formula: Formula) -> str:
    if isinstance(formula, Junction):
        return f"({'and' if formula.needs_all else 'or'} {' '.join(map(_text, formula.parts))})"
    return f"(>= {_sum(formula)} 0)"


@lru_cache(maxsize=1 << 14)
def _sum(term: Term) -> str:
    summands = [str(terms.constant(term))]
    for each, coefficient in terms.coefficients(term):
        meant = terms.meaning(each)
        divides = isinstance(meant, Quotient) and f"(div {_sum(meant.dividend)} {meant.divisor})"
        summands.append(f"(* {coefficient} {divides or _name(each)})")
    return f"(+ {' '.join(summands)})"


def _formula(node: Any) -> Formula:
    if z3.is_quantifier(node):
        raise LimitReached(_GAVE_UP)
    match node.decl().name(), node.children():
        case "and" | "true", parts:
            return all_of(map(_formula, parts))
        case "or" | "false", parts:
            return any_of(map(_formula, parts))
        case "not", [part]:
            return opposite(_formula(part))
        case ("<=", [small, large]) | (">=", [large, small]):
            return _term(large) - _term(small)
        case "=", [left, right] if z3.is_int(left):
            return equal(_term(left), _term(right))
    raise LimitReached(_GAVE_UP)


def _term(node: Any) -> Term:
    if z3.is_int_value(node):
        return int(node.as_long())
    if z3.is_const(node) and z3.is_int(node):
        return 1 << int(node.decl().name()[1:])
    match node.decl().name(), list(map(_term, node.children())):
        case "+", summands:
            return sum(summands)
        case "*", [factor, term] if terms.is_constant(factor):
            return factor * term
        case "div", [dividend, divisor]:
            return terms.quotient(dividend, divisor)
        case "mod", [dividend, divisor]:
            return dividend - divisor * terms.quotient(dividend, divisor)
    raise LimitReached(_GAVE_UP)
