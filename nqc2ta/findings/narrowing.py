"""Models with fewer runs, for finding a fault that the full one is too wide to search for.

Each run of one is a run of the full model, but finding nothing in it proves nothing.
"""

from dataclasses import replace

from checker.analysis.switching import narrowed
from checker.model.expressions import Variable
from nqc2ta.extract import Extraction
from nqc2ta.extract.arithmetic import WORD
from nqc2ta.findings.readings import SHORT_COUNT


def has_wild_counts(model: Extraction) -> bool:
    """Whether a count of rotations can leap to any number, which would make for absurd runs."""
    return any(map(_is_count, model.network.switches.likely))


def narrow_models(model: Extraction) -> list[Extraction]:
    """Each wide choice first takes only its ends, and then its likely values too."""
    likely = model.network.switches.likely
    ends = {select: _ends(select) for select in likely}
    more = {
        select: (*ends[select], *(v for v in values if min(ends[select]) < v < max(ends[select])))
        for select, values in likely.items()
    }
    return [_with(model, choices) for choices in (ends, more) if likely]


def steady_models(model: Extraction) -> list[Extraction]:
    """Every wide choice stays at its one end, which is how a sum grows fastest."""
    selects = model.network.switches.likely
    return [_with(model, {s: (_ends(s)[end],) for s in selects}) for end in (1, 0) if selects]


def _with(model: Extraction, choices: dict[Variable, tuple[int, ...]]) -> Extraction:
    network = replace(model.network, switches=replace(model.network.switches, likely=choices))
    return replace(model, network=narrowed(network, tuple(choices)))


def _is_count(select: Variable) -> bool:
    return select.high - select.low >= WORD.stop


def _ends(select: Variable) -> tuple[int, ...]:
    return (-SHORT_COUNT, SHORT_COUNT) if _is_count(select) else (select.low, select.high)
