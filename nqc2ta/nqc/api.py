"""The built-in names, held as data and turned into NQC text only when a program uses them.

"Wait(any ticks)" = "WAIT ticks"    becomes    (const int &ticks) { asm { 67, $(ticks) : 0 }; }
"""

import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import firmware_models
from nqc2ta.nqc.tree import AsmFlag
from nqc2ta.rcx.opcodes import Field, Opcode, OperandSource, Target

_DECLARATIONS = {"": "const int", "any": "const int &", "port": "__sensor"}
_BARE_BYTE = AsmFlag.NO_SOURCE | AsmFlag.ONE_BYTE


class Definition(NamedTuple):
    """`parameters` is None for a name that takes no parentheses."""

    parameters: tuple[str, ...] | None
    text: str


class Api:
    """What a program sees on one target, with or without nqc's -1."""

    def __init__(self, target: Target, old: bool) -> None:
        self.target = target
        self.old = old
        self._macros: dict[str, Definition] = {}
        self._calls: dict[str, Definition] = {}
        self._accepts: dict[str, str] = {}
        for section in ["nqc1"] if old else ["common", target.value.lower()]:
            self._add(_data()[section])
        self.call_names = frozenset(self._calls)
        self.names = self.call_names.union(self._macros)
        self.function_names = frozenset() if old else self.call_names
        self.macro_names = self.names - self.function_names

    def _add(self, section: dict[str, Any]) -> None:
        numbers = [*_series(section.get("series", [])), *section["numbers"].items()]
        self._macros |= {name: Definition(None, str(value)) for name, value in numbers}
        self._macros |= dict(_definitions(section.get("macros", {})))
        for name, (parameters, reading) in _definitions(section.get("readings", {})):
            source, index = reading.split()
            self._macros[name] = Definition(
                parameters, f"@({OperandSource[source] << 16} + ({index}))"
            )
        self._calls |= dict(_definitions(section["calls"]))
        self._accepts |= section["accepts"]

    def macro(self, name: str) -> Definition:
        if name in self._macros:
            return self._macros[name]
        kinds, statements = self._call(name)
        return Definition(tuple(kinds), f"do {{ {statements} }} while (false)")

    def function(self, name: str) -> str:
        """The parameter list and the body."""
        kinds, statements = self._call(name)
        parameters = (f"{_DECLARATIONS[kind]} {each}" for each, kind in kinds.items())
        return f"({', '.join(parameters)}) {{ {statements} }}"

    def parameters(self, name: str) -> dict[str, str] | None:
        """For a call or a macro that takes parentheses: each parameter's name and marking."""
        parameters = (self._calls.get(name) or self._macros[name]).parameters
        if parameters is None:
            return None
        return {each: kind for kind, _, each in (text.rpartition(" ") for text in parameters)}

    def _call(self, name: str) -> tuple[dict[str, str], str]:
        kinds = self.parameters(name) or {}
        steps = (self._step(step.strip(), kinds) for step in self._calls[name].text.split(";"))
        return kinds, " ".join(f"{step};" for step in steps)

    def _step(self, step: str, kinds: dict[str, str]) -> str:
        word, _, rest = step.partition(" ")
        if word not in Opcode.__members__:
            return step
        opcode = Opcode[word]
        arguments = iter(rest.split(", "))
        items = (self._item(opcode, field, arguments, kinds) for field in opcode.fields)
        return f"asm {{ {', '.join([str(opcode.code), *items])} }}"

    def _item(
        self, opcode: Opcode, field: Field, arguments: Iterator[str], kinds: dict[str, str]
    ) -> str:
        if field is Field.PAD:
            return "0"
        argument = next(arguments)
        match field, kinds.get(argument):
            case Field.OUTPUTS, _:
                return f"({argument}) + ({next(arguments)})"
            case Field.BYTE, "port":
                flags = _BARE_BYTE | 1 << OperandSource.SENSOR_VALUE
            case Field.BYTE, _:
                return f"({argument})"
            case Field.WORD, "any":
                flags = AsmFlag.NO_SOURCE | 1 << OperandSource.CONSTANT
            case Field.WORD, _:
                return f"({argument}), ({argument}) >> 8"
            case Field.VARIABLE, _:
                flags = _BARE_BYTE | 1 << OperandSource.VARIABLE
            case _:
                flags = self._accepted(opcode) | (AsmFlag.ONE_BYTE if field is Field.VALUE8 else 0)
        return f"$({argument}) : {flags:d}"

    def _accepted(self, opcode: Opcode) -> int:
        words = self._accepts.get(opcode.name, "ANY").split()
        flags = AsmFlag.NO_LOCAL if "GLOBAL" in words else 0
        if "ANY" in words:
            return flags
        sources = (OperandSource["VARIABLE" if word == "GLOBAL" else word] for word in words)
        return flags | sum(1 << source for source in sources)

    def where_else(self, name: str) -> str | None:
        """A hint for a name that is built in, but not for this target or dialect."""
        if name in self.names:
            return None
        if name in load_api(self.target, not self.old).names:
            if self.old:
                return f"'{name}' came with NQC 2, and this program is compiled as NQC 1.x"
            hint = f"'{name}' belongs to the NQC 1.x API, which -1 selects"
            twin = name.capitalize()  # `wait` is 1.x's `until`, but more often a slip for `Wait`
            return f"did you mean '{twin}'? {hint}" if twin in self.names else hint
        if name in load_api(Target.RCX2, False).names:
            return f"'{name}' needs firmware 2.0 (-TRCX2) and today's API"
        bricks = [
            brick for brick, names in _data()["other_bricks"].items() if name in names.split()
        ]
        if bricks:
            return f"'{name}' is for the {' and the '.join(bricks)}; only the RCX is supported"
        return None


@cache
def load_api(target: Target, old: bool) -> Api:
    return Api(target, old)


@cache
def _data() -> dict[str, Any]:
    path = Path(firmware_models.__file__).with_name("nqc_api.toml")
    return tomllib.loads(path.read_text(encoding="utf-8"))


def _series(rows: list[dict[str, Any]]) -> Iterator[tuple[str, int]]:
    for row in rows:
        for index, name in enumerate(row["names"].split()):
            if name != "-":
                yield row.get("prefix", "") + name, row.get("first", 0) + index * row.get("step", 1)


def _definitions(table: dict[str, str]) -> Iterator[tuple[str, Definition]]:
    for heading, text in table.items():
        name, parenthesis, rest = heading.partition("(")
        parameters = tuple(filter(None, rest.removesuffix(")").split(", ")))
        yield name, Definition(parameters if parenthesis else None, text)
