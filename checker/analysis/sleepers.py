"""Replaying a path on which observer slicing has switched processes off."""

from checker.analysis.switching import places
from checker.engine.tables import Compiled
from checker.reduce.observer.switch_off import is_sleeper

_CHOICE_BITS = 32  # of a move's signature; those above count its edge from 1


def wake_sleepers(sliced: Compiled, whole: Compiled) -> None:
    """Makes a script that names the sliced network's edges name those of the whole one, where each
    sleeper moves freely after its last cue."""
    sleepers = {process.name: 0 for process in sliced.processes if is_sleeper(process)}
    if not sleepers:
        return
    old, new = places(sliced.processes), places(whole.processes)
    numbers = {new[edge]: number for number, (_, edge) in enumerate(whole.edges)}
    signatures = whole.tables.script["signature"]
    for position, signature in enumerate(signatures[:-1].tolist()):
        number = (signature >> _CHOICE_BITS) - 1
        process, edge = sliced.edges[number]
        signatures[position] += (numbers[old[edge]] - number) << _CHOICE_BITS
        if process.name in sleepers:
            sleepers[process.name] = position + 1
    for number, (process, _) in enumerate(whole.edges):
        if process.name in sleepers:
            whole.tables.edges["free_from"][number] = sleepers[process.name]
