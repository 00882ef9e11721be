"""Variables that the user knows by name, and that have a value at every moment."""

from collections.abc import Sequence
from dataclasses import dataclass

from checker.model.expressions import Variable
from checker.model.results import Change


@dataclass(frozen=True)
class Signal:
    """The teller of such a variable. `words`, if there are any, stand for its values."""

    variable: Variable
    label: str
    words: Sequence[str] = ()

    def name(self, position: int) -> str:
        indices = ""
        for length in reversed(self.variable.shape):
            position, index = divmod(position, length)
            indices = f"[{index}]{indices}"
        return self.label + indices

    def word(self, value: int) -> str:
        if self.words:
            return self.words[value]
        return str(bool(value)).lower() if self.variable.is_bool else str(value)

    def __call__(self, change: Change) -> str:
        return f"{self.name(change.index)}: {self.word(change.old)} -> {self.word(change.new)}"
