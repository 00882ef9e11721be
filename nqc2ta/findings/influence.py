"""What depends on a test, and what reads a write."""

from collections import defaultdict
from functools import cache, partial

from nqc2ta.extract.dataflow import Store, inputs
from nqc2ta.extract.flow import Node, leading_to, reachable
from nqc2ta.extract.timers import TIMER_SOURCES
from nqc2ta.findings.survey import Survey
from nqc2ta.rcx.opcodes import OperandSource as From
from nqc2ta.rcx.program import Operand


class Influence:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self.controlled = cache(partial(_controlled, survey))
        self._reaching = cache(survey.data.reaching)
        self._readers: dict[Store, list[Node]] = defaultdict(list)
        for node in survey.nodes:
            for operand in inputs(node):
                timer = [Operand(From.TIMER, operand.value)] * (operand.source in TIMER_SOURCES)
                for store in timer or survey.cells(node, operand):
                    self._readers[store].append(node)

    def readers(self, write: Node) -> dict[Node, bool]:
        """Of the variable or timer that it writes, each with whether it may see this write."""
        target = write.operands[0]
        stores: list[Store] = [*self._survey.cells(write, target)] or [target]
        found: dict[Node, bool] = {}
        for store in stores:
            for node in self._readers[store]:
                found[node] = found.get(node, False) or write in self._reaching(node, store)
        return found


def _controlled(survey: Survey, test: Node) -> set[Node]:
    """The nodes that, before the test is made again, come after one outcome only, or are sure
    to come after one only."""
    branches = [then for then in test.successors if then in survey.successors(test)]
    if len(branches) < 2:
        return set()

    def step(node: Node, barred: Node = test) -> list[Node]:
        return [] if node in (test, barred) else survey.successors(node)

    first, second = (reachable([branch], step) for branch in branches)
    ends = [test, *(node for node in first | second if not survey.successors(node))]
    # `a || b` comes to its body after both outcomes of `a`, but may skip it after one.
    nexts = reachable(branches, lambda node: step(node) * (node.span == test.span))
    shared = (node for node in nexts & first & second if node.span != test.span)
    for body in sorted(shared, key=lambda node: node.instruction.address):
        others = (first | second) - {body}
        skips = leading_to(others.intersection(ends), others - {test}).intersection(branches)
        if len(skips) == 1:
            return (first | second) - reachable(skips, partial(step, barred=body)) | {body}
    return first ^ second
