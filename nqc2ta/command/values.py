"""The kinds of value that options take."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from nqc2ta.jobs.quantities import quantity

PATH = click.Path(path_type=Path, readable=False)
_INTEGER = r"\s*([-+]?[0-9]{1,10})\s*"


class _Kind(click.ParamType):  # type: ignore[type-arg]
    """Only recent versions of click let `ParamType` be given a type."""


class Quantity(_Kind):
    def __init__(self, name: str, units: Mapping[str, int | Fraction]) -> None:
        self.name = name
        self.units = units

    def convert(self, value: Any, param: Any, ctx: Any) -> Fraction:
        amount = quantity(value, self.units)
        if not amount:
            units = " or ".join(self.units)
            comma = "; write a decimal point, not a comma" if "," in value else ""
            self.fail(f"{value!r} is not a positive number of {units}{comma}", param, ctx)
        return amount


class Constant(_Kind):
    name = "name=value"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[str, int]:
        name, _, number = value.partition("=")
        if not (name.strip() and re.fullmatch(_INTEGER, number)):
            self.fail(f"{value!r} is not a name and a whole number, as in DELAY=25", param, ctx)
        return name.strip(), int(number)


class Range(_Kind):
    name = "name=lo..hi"

    def convert(self, value: Any, param: Any, ctx: Any) -> tuple[str, Sequence[int]]:
        name, _, text = value.partition("=")
        values: Sequence[int] = ()
        if match := re.fullmatch(rf"{_INTEGER}\.\.{_INTEGER}(?::\s*([1-9][0-9]{{0,9}}))?", text):
            values = range(int(match[1]), int(match[2]) + 1, int(match[3] or 1))
            if not values:
                self.fail(f"{value!r} is an empty range: put the lower number first", param, ctx)
        elif re.fullmatch(rf"{_INTEGER}(,{_INTEGER})*", text):
            values = sorted(set(map(int, text.split(","))))
        if not (name.strip() and values):
            forms = "DELAY=20..30, DELAY=0..100:10 or DELAY=1,2,5, in whole numbers with no unit"
            self.fail(f"{value!r} is not of the form {forms}", param, ctx)
        return name.strip(), values


def by_name(ctx: click.Context, param: click.Parameter, pairs: Any) -> dict[str, Any]:
    names = [name for name, _ in pairs]
    for name in names:
        if names.count(name) > 1:
            raise click.BadParameter(f"'{name}' is given twice", ctx, param)
    return dict(pairs)
