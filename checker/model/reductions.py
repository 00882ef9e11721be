"""The ways in which a search is made cheaper, and what each has taken out of a model."""

from dataclasses import dataclass
from enum import Enum

from checker.source import Span


class Reduction(Enum):
    SLICING = "slicing"
    DEAD_VARIABLES = "dead variables"
    RANGES = "range narrowing"
    SYMMETRY = "symmetry"
    OBSERVER_SLICING = "observer slicing"
    FOLDING = "folding"
    LOOSENING = "loosening"
    BYSTANDERS = "bystanders"
    UNKNOWN_VALUES = "unknown values"
    COUNTED_LOOPS = "counted loops"
    ACCELERATION = "acceleration"
    MERGING = "merging"


@dataclass(frozen=True)
class Removal:
    """`what` and `why` are phrases for users: "the assignment to 'laps'", "nothing reads it"."""

    reduction: Reduction
    span: Span
    what: str
    why: str
