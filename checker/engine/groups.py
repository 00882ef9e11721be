"""Compiles a network's symmetries into tables."""

from collections.abc import Sequence

import numpy as np

from checker.engine.kernels.layout import GROUP, Tables
from checker.engine.kernels.struct import Array
from checker.engine.memory import Memory
from checker.model.symmetry import Member, Symmetry


def fill_groups(tables: Tables, memory: Memory, symmetries: Sequence[Symmetry]) -> None:
    groups = []
    roles: list[tuple[int, ...]] = []
    holders: list[int] = []
    ids: list[tuple[int, ...]] = []
    for symmetry in symmetries:
        starts = [len(roles)]
        for lists in zip(*(_parts(m, symmetry, memory) for m in symmetry.members), strict=True):
            roles += zip(*lists, strict=True)
            starts.append(len(roles))
        first_holder = len(holders)
        for k, holder in enumerate(symmetry.holders):
            holders += range(memory.cell(holder), memory.cell(holder) + holder.size)
            ids += [tuple(member.ids[k] for member in symmetry.members)] * holder.size
        groups.append((len(symmetry.members), *starts, first_holder, len(holders)))
    tables.groups, tables.holders = np.array(groups, GROUP), np.array(holders)
    tables.roles, tables.ids = _padded(roles), _padded(ids)


def _parts(member: Member, symmetry: Symmetry, memory: Memory) -> list[list[int]]:
    """The cells that order the members, those that hold ids, and the clocks."""
    plain, holding = [memory.location(name, 0)[0] for name in member.processes], list[int]()
    for variable, element in member.variables:
        (holding if variable in symmetry.holders else plain).append(memory.cell(variable) + element)
    return [plain, holding, [memory.clocks[clock] + element for clock, element in member.clocks]]


def _padded(rows: list[tuple[int, ...]]) -> Array:
    table = np.zeros((len(rows), max(map(len, rows), default=0)))
    for row, values in zip(table, rows, strict=True):
        row[: len(values)] = values
    return table
