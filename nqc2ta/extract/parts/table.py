"""The settings of one part, checked as they are asked for."""

import json
import re
from collections.abc import Container, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from checker.model.expressions import Variable
from checker.model.ranges import ANY
from checker.source import InputError, Span, error, suggest
from nqc2ta.extract.firmware import TICKS_PER_MS
from nqc2ta.extract.parts.toml_file import TomlFile

FOREVER = -1
LONGEST_MINUTES = 30
MAX_NAMES = 16
_MS_PER_UNIT = {"ms": 1, "s": 1000, "min": 60_000}
_TIME = re.compile(r"\s*(?P<number>\d{1,12}(?:\.\d{1,12})?|\.\d{1,12})\s*(?P<unit>[a-zA-Z]*)\s*")
_NAME = re.compile(r"[A-Za-z_]\w{0,39}", re.ASCII)


class Window(NamedTuple):
    """In ticks. `most` may be `FOREVER`."""

    least: int
    most: int


class Unknown(int):
    """The ticks that the file gives a shortest time, which is to be left unknown. Arithmetic would
    lose that, so it is only for parts that hand their times to a template as they are."""

    name: str
    most = FOREVER

    @cached_property
    def variable(self) -> Variable:
        """In ms."""
        ends = ANY if self.most == FOREVER else (0, self.most // TICKS_PER_MS)
        return Variable(self.name, *ends, initial=(self // TICKS_PER_MS,))


def in_ms(ticks: int) -> str:
    return f"{ticks / TICKS_PER_MS:.10g}ms"


class Table:
    """`examples` has each key that the kind of part takes, with a value as it would be typed.

    `overrides` gives other times in ms, by names such as `bumper.min_press`, and `overridable`
    collects those names. Those in `unknowns` are left `Unknown` where they can be.
    """

    def __init__(
        self,
        file: TomlFile,
        kind: str,
        index: int,
        values: Mapping[str, Any],
        examples: Mapping[str, str],
        overrides: Mapping[str, int],
        unknowns: Container[str] = (),
    ) -> None:
        self.kind, self._file, self._index, self._values = kind, file, index, values
        self._examples = {**examples, "name": f'"my_{kind}"'}
        self._overrides, self._unknowns = overrides, unknowns
        self.overridable: set[str] = set()
        for key in values:
            if key not in self._examples:
                hint = suggest(key, self._examples) or f"it takes {', '.join(self._examples)}"
                article = "an" if kind[0] in "aeiou" else "a"
                raise self.error(key, f"{article} {kind} has no setting '{key}'", hint)
        self.name = self.identifier(
            "name", values.get("name", f"{kind}{index + 1}" if index else kind)
        )

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def span(self, key: str = "") -> Span:
        return self._file.span(self.kind, self._index, key)

    def error(self, key: str, message: str, hint: str | None = None) -> InputError:
        return error(self.span(key), message, hint or f"such as {key} = {self._examples[key]}")

    def value(self, key: str) -> Any:
        if key not in self:
            hint = f"add a line such as {key} = {self._examples[key]}"
            raise self.error(key, f"this {self.kind} needs '{key}'", hint)
        return self._values[key]

    def items(self, key: str) -> list[Any]:
        """One item may be written without the brackets."""
        value = self.value(key)
        return value if isinstance(value, list) else [value]

    def choice(self, key: str, options: Sequence[str]) -> str:
        """The first option is the default."""
        return self.one_of(key, self._values.get(key, options[0]), options)

    def one_of(self, key: str, value: Any, options: Sequence[str]) -> str:
        if value not in options:
            hint = suggest(str(value), options) or f"choose from {', '.join(options)}"
            raise self.error(key, f"'{key}' cannot be {_quoted(value)}", hint)
        return str(value)

    def flag(self, key: str) -> bool:
        if not isinstance(value := self._values.get(key, False), bool):
            raise self.error(key, f"'{key}' is true or false, without quotes")
        return value

    def number(self, key: str, value: Any, allowed: range) -> int:
        if type(value) is not int or value not in allowed:
            wanted = f"whole numbers from {allowed[0]} to {allowed[-1]}"
            raise self.error(key, f"'{key}' takes {wanted}, not {_quoted(value)}")
        return value

    def count(self, key: str) -> int:
        """0 for no limit."""
        return self.number(key, self.value(key), range(1, 1001)) if key in self else 0

    def band(self, key: str, value: Any, allowed: range) -> range:
        low, high = (self.number(key, each, allowed) for each in self._ends(key, value))
        if low > high:
            raise self.error(key, f"the lower value comes first: [{high}, {low}]")
        return range(low, high + 1)

    def bands(self, key: str, allowed: range) -> dict[str, range]:
        named = self.value(key)
        if not isinstance(named, dict) or not 0 < len(named) <= MAX_NAMES:
            raise self.error(
                key, f"'{key}' gives a value or two for each of 1 to {MAX_NAMES} names"
            )
        return {self.identifier(key, name): self.band(key, v, allowed) for name, v in named.items()}

    def time(self, key: str, default: int | None = None) -> int:
        """With a default of `FOREVER`, it may be that too."""
        spelling = f"{self.name}.{key}"
        self.overridable.add(spelling)
        if spelling in self._overrides:
            return self._ticks(key, f"{self._overrides[spelling]}ms")
        if key not in self and default is not None:
            return default
        return self._ticks(key, self.value(key), may_be_endless=default == FOREVER)

    def limits(self, what: str, default: int | None = None, only: str | None = None) -> Window:
        """`min_WHAT` and `max_WHAT`. With `only`, each may be a table that has that name."""

        def limit(key: str, default: int | None) -> int:
            value = self._values.get(key)
            if only is None or not isinstance(value, dict):
                return self.time(key, default)
            if only not in value and default is None:
                raise self.error(key, f"'{key}' gives no time for '{only}'")
            return self._ticks(key, value.get(only, "forever"), may_be_endless=default == FOREVER)

        least, most = limit(f"min_{what}", default), limit(f"max_{what}", FOREVER)
        if only is None and (spelling := f"{self.name}.min_{what}") in self._unknowns:
            least = Unknown(least)
            least.name = spelling
        if isinstance(least, Unknown) and most != FOREVER:
            least.most = most if least.most == FOREVER else min(least.most, most)
        return self._window(f"max_{what}", least, most)

    def window(
        self,
        key: str,
        default: Window | None = None,
        *,
        endless: bool = False,
        instant: bool = False,
    ) -> Window:
        """One time, or the least and the most. Only an `instant` may be 0 at the most."""
        if key not in self and default:
            return default
        if not isinstance(self.value(key), list):
            least = most = self.time(key)
        else:
            first, last = self._ends(key, self.value(key))
            least, most = self._ticks(key, first), self._ticks(key, last, endless)
        return Window(0, 0) if instant and least == most == 0 else self._window(key, least, most)

    def identifier(self, key: str, name: Any) -> str:
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            hint = "use letters from a to z, digits and _, and start with a letter"
            raise self.error(key, f"{_quoted(name)} cannot be a name", hint)
        return name

    def overridden(self, key: str, default: Any) -> Any:
        """For a number that is no time."""
        spelling = f"{self.name}.{key}"
        self.overridable.add(spelling)
        return self._overrides.get(spelling, self._values.get(key, default))

    def keys_of(self, key: str) -> list[str]:
        value = self._values.get(key)
        return list(value) if isinstance(value, dict) else []

    def _window(self, key: str, least: int, most: int) -> Window:
        if most == 0:
            raise self.error(key, f"'{key}' must allow some time, since nothing moves at once")
        if most != FOREVER and most < least:
            message = f"the longest time, {in_ms(most)}, is below the shortest, {in_ms(least)}"
            raise self.error(key, message)
        return Window(least, most)

    def _ends(self, key: str, value: Any) -> list[Any]:
        if isinstance(value, list) and len(value) != 2:
            raise self.error(key, f"'{key}' takes one value, or two: [least, most]")
        return value if isinstance(value, list) else [value, value]

    def _ticks(self, key: str, value: Any, may_be_endless: bool = False) -> int:
        if value == "forever" and may_be_endless:
            return FOREVER
        found = _TIME.fullmatch(str(value)) if type(value) in (str, int, float) else None
        if found is None:
            raise self.error(key, f"{_quoted(value)} is not a time that '{key}' can take")
        number, unit = found["number"], found["unit"].lower()
        if unit not in _MS_PER_UNIT and (unit or Fraction(number)):
            raise self.error(
                key, f"{_quoted(value)} needs a unit: ms, s or min", _mend(number, unit)
            )
        ticks = Fraction(number) * _MS_PER_UNIT.get(unit, 1) * TICKS_PER_MS
        if ticks.denominator > 1 or ticks > LONGEST_MINUTES * _MS_PER_UNIT["min"] * TICKS_PER_MS:
            limits = f"times go in steps of {in_ms(1)} up to {LONGEST_MINUTES}min"
            raise self.error(key, f"{_quoted(value)} is too long or too fine", limits)
        return int(ticks)


def _mend(number: str, unit: str) -> str:
    meant = {"ms": ("ms", "mil"), "s": ("s",), "min": ("min",)}
    units = [name for name, starts in meant.items() if unit.startswith(starts)] or ["ms", "s"]
    return "write " + " or ".join(f'"{number}{each}"' for each in units)


def _quoted(value: Any) -> str:
    text = json.dumps(value, default=str, ensure_ascii=False)
    return text if len(text) <= 40 else f"{text[:37]}..."
