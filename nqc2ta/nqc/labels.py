"""The labels that `goto` can reach: those of one task, one sub or one call of a function."""

from collections import defaultdict

from checker.source import error, suggest
from nqc2ta.nqc.assembler import Label
from nqc2ta.nqc.tree import Goto, Inlined, Labelled, Statement, children, statements_in


class Labels:
    def __init__(self, body: Statement) -> None:
        statements = list(statements_in(body, skip_inside=Inlined))
        self._labels: dict[str, Label] = {}
        for statement in statements:
            if isinstance(statement, Labelled):
                if statement.name in self._labels:
                    raise error(statement.span, f"the label '{statement.name}' is defined twice")
                self._labels[statement.name] = Label(0)
        self._entered = _entered_by_goto(statements) if self._labels else set()

    def __getitem__(self, statement: Goto | Labelled) -> Label:
        if statement.name not in self._labels:
            hint = suggest(statement.name, self._labels)
            raise error(statement.span, f"the label '{statement.name}' is not defined", hint)
        return self._labels[statement.name]

    def lead_into(self, part: Statement | None) -> bool:
        """Whether a goto from outside lands in it, so that it is needed even if it is dead code."""
        return part in self._entered


def _entered_by_goto(statements: list[Statement]) -> set[Statement]:
    """In the order of the text, a statement and all that it contains take consecutive positions."""
    gotos = defaultdict(list)
    for position, statement in enumerate(statements):
        if isinstance(statement, Goto):
            gotos[statement.name].append(position)
    entered = set()
    last_inside: dict[Statement, int] = {}
    outermost_gotos: dict[Statement, list[int]] = {}
    for position, statement in reversed(list(enumerate(statements))):
        parts = [part for part in children(statement) if part in last_inside]
        last = last_inside[statement] = last_inside[parts[-1]] if parts else position
        origins = [origin for part in parts for origin in outermost_gotos[part]]
        if isinstance(statement, Labelled):
            origins += gotos[statement.name]
        outermost_gotos[statement] = [min(origins), max(origins)] if origins else []
        if any(not position <= origin <= last for origin in origins):
            entered.add(statement)
    return entered
