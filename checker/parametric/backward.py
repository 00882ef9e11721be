"""The backward search over lossy channels, with upward-closed sets.

First the graph of symbolic states is built as if any message could be received at any time. Then,
from the goal backwards, each of its nodes gets the least channel contents from which the goal can
be reached. More in a channel never does harm, as it may be lost, and by Higman's lemma there are
only finitely many least contents. So this ends whenever the graph is finite.
"""

from collections import defaultdict, deque
from collections.abc import Generator, Iterator, Sequence
from typing import NamedTuple

from checker.parametric.acceleration import follow
from checker.parametric.allowance import Allowance
from checker.parametric.constraints import Constraint
from checker.parametric.covering import Node
from checker.parametric.formulas import ALWAYS, NEVER, Formula, any_of, without
from checker.parametric.products import Operation, is_subword
from checker.parametric.search import Finding, Search
from checker.parametric.system import State, System
from checker.parametric.transitions import Transition

Words = tuple[tuple[int, ...], ...]  # for each queue
Path = list[Transition]


class _Need(NamedTuple):
    """With at least these words in the queues, `step` leads from the node to the `next` need."""

    node: Node
    words: Words
    step: Transition | None = None
    next: "_Need | None" = None


class Backward:
    def __init__(self, system: System, starts: Sequence[Constraint], allowance: Allowance) -> None:
        self.reached: Formula = NEVER
        self.unreached: Formula = NEVER
        self.finished = False
        self.obstacle = "a run found backwards could not be followed forwards"
        self._system, self._starts = system, starts
        self._outline = Search(system.without_contents(), starts, outlines=True)
        self._work = self._steps()
        allowance.searches.append(self._outline)

    def advance(self, undecided: Formula) -> None:
        self.finished = next(self._work, True)

    def _steps(self) -> Iterator[bool]:
        outline = self._outline
        while not outline.finished:
            outline.advance()
            yield False
        sources: dict[Node, list[tuple[Transition, Node]]] = defaultdict(list)
        for node in outline.store:
            for step, target in node.arcs:
                sources[target].append((step, node))
        groups: dict[tuple[Constraint, bool], list[Finding]] = defaultdict(list)
        for finding in (*outline.goals, *outline.impasses):
            groups[finding.constraint, finding.reason is None].append(finding)
        possible: list[Formula] = []
        for (constraint, is_goal), findings in groups.items():
            path = yield from self._path_to(findings, sources)
            if path is not None:
                possible.append(constraint.space.without_turns(constraint.formula))
                if is_goal:
                    self._confirm(path)
                else:
                    self.obstacle = findings[0].explanation()
        self.unreached = without(ALWAYS, *possible)

    def _path_to(
        self, findings: list[Finding], sources: dict[Node, list[tuple[Transition, Node]]]
    ) -> Generator[bool, None, Path | None]:
        empty: Words = ((),) * len(self._system.layout.network.queues)
        least: dict[Node, list[Words]] = defaultdict(list)
        waiting: deque[_Need] = deque()
        for node, _, _, step in findings:
            if node is None:
                return []
            waiting.append(_Need(node, _before(empty, step.effect.operations if step else ())))
        while waiting:
            need = waiting.popleft()
            known = least[need.node]
            if any(_is_below(words, need.words) for words in known):
                continue
            if need.words == empty and need.node in self._outline.roots:
                return list(_steps_from(need))
            known[:] = [*(words for words in known if not _is_below(need.words, words)), need.words]
            for step, source in sources[need.node]:
                waiting.append(
                    _Need(source, _before(need.words, step.effect.operations), step, need)
                )
            yield False
        return None

    def _confirm(self, path: Path) -> None:
        """A node may stand for more than the path leads to, so the path is taken for real."""
        system = self._system
        firsts = (state for start in self._starts for _, state in system.initial(start))
        lasts = (
            s for first in firsts if isinstance(first, State) for s in follow(system, first, path)
        )
        met = (case for last in lasts for case, reason in system.at_goal(last) if reason is None)
        self.reached = any_of((self.reached, *(case.formula for case in met)))


def _steps_from(need: _Need) -> Iterator[Transition]:
    while need.step and need.next:
        yield need.step
        need = need.next


def _is_below(smaller: Words, larger: Words) -> bool:
    return all(map(is_subword, smaller, larger))


def _before(words: Words, operations: Sequence[Operation]) -> Words:
    earlier = list(words)
    for queue, sends, message in reversed(operations):
        if not sends:
            earlier[queue] = (message, *earlier[queue])
        elif earlier[queue][-1:] == (message,):
            earlier[queue] = earlier[queue][:-1]
    return tuple(earlier)
