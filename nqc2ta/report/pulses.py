"""Advice for a failure in which a free sensor changes faster than any real one."""

import re
from collections import defaultdict
from fractions import Fraction
from itertools import pairwise

from nqc2ta.extract import Actor, Signal
from nqc2ta.extract.arithmetic import WORD
from nqc2ta.report import Setting, Story

ABSURDLY_SHORT = 20  # ms; a quick tap of a finger takes twice that


def pulse_hint(story: Story, setting: Setting) -> str | None:
    """A sentence, and then the lines to add to the world."""
    history = _free_sensors(story) if setting.firmware else {}
    pulses = [
        (later - time, signal.label, value, signal)
        for signal, changes in history.items()
        for (time, value), (later, _) in pairwise(changes)
        if later - time < ABSURDLY_SHORT
    ]
    if not pulses:
        return None
    length, sensor, value, signal = min(pulses, key=lambda pulse: pulse[:3])
    variable = signal.variable
    if variable.high == 1:
        part = ["[[button]]", f'sensor = "{sensor}"', 'min_press = "50ms"']
    else:
        # A free sensor takes the lowest value of each band that the program tells apart.
        starts = sorted({variable.low, *(value for _, value in history[signal])})
        ends = pairwise([*starts, variable.high + 1])
        bands = ", ".join(f"band{n} = [{low}, {stop - 1}]" for n, (low, stop) in enumerate(ends, 1))
        part = ["[[light]]", f'sensor = "{sensor}"', f"bands = {{ {bands} }}", 'min_dwell = "50ms"']
    world = setting.world if setting.world and setting.world.is_file() else None  # not --input
    if world is None or world.suffix.lower() != ".toml":
        part = [f'include = "{world.name}"', *part] if world else part
        world = (world.parent if world else setting.file.parent) / f"{setting.file.stem}.env.toml"
    lasting = f"{float(length):.2f} ms" if round(length, 2) else "an instant"
    pulse = f"{sensor} is {value} for only {lasting}"
    is_ignored = world != setting.world and world.is_file()  # as with --no-env
    remedy = "check in a world that has this" if is_ignored else f"add this to {world}"
    advice = f"If no real pulse is that short, {remedy}:"
    return "\n".join([f"{pulse}, since no world says how it behaves.", advice, *part])


def _free_sensors(story: Story) -> dict[Signal, list[tuple[Fraction, int]]]:
    """A rotation sensor counts, and so has no pulses."""
    model, history = story.model, defaultdict(list)
    for step in story.trace.steps:
        if any(model.role(*taken).actor is Actor.WORLD for taken in step.edges):
            continue
        for change in step.changes:
            signal = model.tellers.get(change.variable)
            if not isinstance(signal, Signal) or change.variable.high == WORD[-1]:
                continue
            if re.fullmatch(r"(\w+\.)?SENSOR_\d", signal.label):
                history[signal].append((step.time, change.new))
    return history
