"""The world that --input describes: each sensor takes the given values at the given times.

SENSOR_1=0,1@500ms    becomes    start -> at_0ms { assign SENSOR_1 = 0; },
                                 at_0ms -> at_500ms { guard t == 500; assign SENSOR_1 = 1; }
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from checker.source import error, suggest
from nqc2ta.extract.ports import SENSOR_NAMES
from nqc2ta.jobs.quantities import MILLISECONDS, quantity
from nqc2ta.nqc import Macros

_INPUTS = (*SENSOR_NAMES, "MESSAGE")
_FORM = "write each value with its time, as in SENSOR_1=0,1@500ms,0@1.5s"


def scripted_world(texts: Sequence[str], macros: Macros) -> str:
    settings: defaultdict[int, dict[str, int]] = defaultdict(dict)
    for text in texts:
        name = _input_named(text.partition("=")[0].strip(), macros)
        for time, value in _timed_values(text):
            if settings[time].setdefault(name, value) != value:
                raise error("--input", f"{name} is given two values at {time} ms", _FORM)
    sensors = {name for values in settings.values() for name in values} - {"MESSAGE"}
    settings[0] = dict.fromkeys(sorted(sensors), 0) | settings[0]
    times = sorted(settings)

    def updates(time: int) -> str:
        stores = ", ".join(f"{name} = {value}" for name, value in settings[time].items())
        return f"assign {stores};" if stores else ""

    spans = list(pairwise(times))
    states = ["start", *(f"at_{a}ms {{ t <= {b} }}" for a, b in spans), f"at_{times[-1]}ms"]
    edges = [
        f"start -> at_0ms {{ {updates(0)} }}",
        *(f"at_{a}ms -> at_{b}ms {{ guard t == {b}; {updates(b)} }}" for a, b in spans),
    ]
    heading = f"process Input() {{ clock t; state {', '.join(states)}; commit start; init start;"
    return f"{heading} trans\n" + ",\n".join(edges) + ";\n}\nsystem Input;\n"


def _input_named(name: str, macros: Macros) -> str:
    """The program's own alias will do, as after `#define BUMPER SENSOR_1`."""

    def meant(name: str) -> str:
        meaning = macros.resolve(name)
        return (meaning and meaning.api_name) or name

    if meant(name) not in _INPUTS:
        known = [each for each in (*_INPUTS, *macros.names()) if meant(each) in _INPUTS]
        hint = suggest(name, known) or f"the inputs are {', '.join(_INPUTS)}"
        raise error("--input", f"'{name}' is not an input of the brick", hint)
    return meant(name)


def _timed_values(text: str) -> Iterator[tuple[int, int]]:
    for item in text.partition("=")[2].split(","):
        match = re.fullmatch(r"\s*(-?[0-9]{1,9})\s*(?:@(.*))?", item)
        time = quantity(match[2] or "0", MILLISECONDS) if match else None
        if not match or time is None:
            raise error("--input", f"cannot read '{item}' in '{text}'", _FORM)
        if time.denominator != 1:
            raise error("--input", f"the time in '{item}' is not a whole number of milliseconds")
        yield int(time), int(match[1])
