"""The labels that `goto` can reach: those of one task, one sub or one call of a function."""

from collections import Counter
from collections.abc import Iterator

from checker.source import error, suggest
from nqc2ta.nqc.assembler import Label
from nqc2ta.nqc.tree import Goto, Inlined, Labelled, Statement, statements_in


class Labels:
    def __init__(self, body: Statement) -> None:
        self._labels: dict[str, Label] = {}
        self._gotos = _gotos_in(body)
        for statement in _own_statements(body):
            if isinstance(statement, Labelled):
                if statement.name in self._labels:
                    raise error(statement.span, f"the label '{statement.name}' is defined twice")
                self._labels[statement.name] = Label(0)

    def __getitem__(self, statement: Goto | Labelled) -> Label:
        if statement.name not in self._labels:
            hint = suggest(statement.name, self._labels)
            raise error(statement.span, f"the label '{statement.name}' is not defined", hint)
        return self._labels[statement.name]

    def lead_into(self, part: Statement | None) -> bool:
        """Whether a goto from outside lands in it, so that it is needed even if never entered."""
        if part is None or not self._gotos:
            return False
        inside = _gotos_in(part)
        return any(
            isinstance(statement, Labelled) and self._gotos[statement.name] > inside[statement.name]
            for statement in _own_statements(part)
        )


def _own_statements(body: Statement) -> Iterator[Statement]:
    return statements_in(body, enter=lambda statement: not isinstance(statement, Inlined))


def _gotos_in(body: Statement) -> Counter[str]:
    return Counter(each.name for each in _own_statements(body) if isinstance(each, Goto))
