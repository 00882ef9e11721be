"""What a search looks at, and so what the passes must keep."""

from collections.abc import Iterable
from dataclasses import dataclass

from checker.engine.problem import Problem
from checker.model.build import negation
from checker.model.expressions import TRUE, Expr
from checker.model.queries import Form, Query
from checker.model.walk import Node


@dataclass(frozen=True)
class Criterion:
    """A goal is a condition with what is measured there. `watched` parts matter in every state."""

    goals: frozenset[tuple[Expr, tuple[Node, ...]]]
    watched: frozenset[Node] = frozenset()

    @classmethod
    def of(cls, problem: Problem) -> "Criterion":
        goals = ((g.condition, (g.measure,) if g.measure else ()) for g in problem.goals)
        watched = [part for watch in problem.watches for part in (watch.bound, watch.only_at)]
        return cls(frozenset(goals), frozenset(filter(None, (*watched, problem.region))))

    @classmethod
    def of_queries(cls, queries: Iterable[Query]) -> "Criterion":
        """As near as can be told without the observers that the searches add."""
        return cls(frozenset(map(_goal_of, queries)))

    @property
    def parts(self) -> frozenset[Node]:
        return self.watched.union(*((test, *measures) for test, measures in self.goals))


def _goal_of(query: Query) -> tuple[Expr, tuple[Node, ...]]:
    if query.form in (Form.POSSIBLY, Form.SUP, Form.INF):
        return query.condition, query.measures
    if query.form is Form.INVARIANTLY:
        return negation(query.condition), ()
    return TRUE, (query.condition, query.reply)
