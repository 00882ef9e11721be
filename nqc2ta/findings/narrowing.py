"""A model with fewer runs, for finding a fault that the full one is too wide to search for.

    select light : int[0, 101]      becomes      select one of 0, 1, 40, 41, 101

Each run of it is a run of the full model, but finding nothing in it proves nothing.
"""

from collections.abc import Sequence
from dataclasses import replace

from checker.model.expressions import Ref, Storage, Variable
from checker.model.network import Edge, Network
from checker.model.walk import Node, substitute
from nqc2ta.extract.arithmetic import WORD
from nqc2ta.extract.terms import element
from nqc2ta.findings.readings import SHORT_COUNT

FEW = 12


def widest_choice(network: Network) -> int:
    selects = (each for p in network.processes for edge in p.edges for each in edge.selects)
    return max((each.high - each.low + 1 for each in selects), default=1)


def narrowed(network: Network, preferred: Sequence[int]) -> Network:
    """Keeps the ends of each wide choice, and the first few `preferred` values that lie in it.

    The world's choices may be in its synchronisations, and are left alone.
    """
    tables: dict[tuple[int, ...], Variable] = {}

    def narrow(edge: Edge) -> Edge:
        selects = list(edge.selects)
        replacements: dict[Node, Node] = {}
        for position, select in enumerate(edge.selects):
            low, high = select.low, select.high
            if high - low >= WORD.stop:  # a rotation count or a leftover: be plausible
                low, high = -SHORT_COUNT, SHORT_COUNT
            if high - low >= FEW and edge.tag is not None:
                wanted = dict.fromkeys((max(low, 0), high, low, *preferred))
                values = tuple(value for value in wanted if low <= value <= high)[:FEW]
                name, shape = f"few choices {len(tables)}", (len(values),)
                table = Variable(name, low, high, shape, values, Storage.CONSTANT)
                selects[position] = replace(select, low=0, high=len(values) - 1)
                replacements[Ref(select)] = element(
                    tables.setdefault(values, table), selects[position]
                )
        if not replacements:
            return edge
        guard, updates = (
            substitute(edge.guard, replacements),
            substitute(edge.updates, replacements),
        )
        return replace(edge, guard=guard, updates=updates, selects=tuple(selects))

    processes = tuple(replace(p, edges=tuple(map(narrow, p.edges))) for p in network.processes)
    return replace(network, processes=processes, variables=(*network.variables, *tables.values()))
