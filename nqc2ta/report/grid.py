"""The settings of a sweep, and sets of them as ranges."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise, product

Values = tuple[int, ...]  # a setting: one value for each name
Box = tuple[tuple[int, ...], ...]  # a run of neighbouring values for each name


@dataclass(frozen=True)
class Grid:
    """`axes` has the values tried for each of the `names`, in rising order."""

    names: tuple[str, ...]
    axes: tuple[tuple[int, ...], ...]

    @cached_property
    def _positions(self) -> list[dict[int, int]]:
        return [{value: position for position, value in enumerate(axis)} for axis in self.axes]

    def named(self, values: Values) -> dict[str, int]:
        return dict(zip(self.names, values, strict=True))

    def neighbours(self, values: Values) -> list[Values]:
        return [each for side in self.sides(point_box(values)) for each in side]

    def sides(self, box: Box) -> Iterator[list[Values]]:
        """For each side of the box, the settings just outside it."""
        for dimension, (run, axis) in enumerate(zip(box, self.axes, strict=True)):
            positions = self._positions[dimension]
            for outside in (positions[run[0]] - 1, positions[run[-1]] + 1):
                if 0 <= outside < len(axis):
                    yield list(product(*box[:dimension], [axis[outside]], *box[dimension + 1 :]))

    def boxes(self, settings: Iterable[Values], dimension: int = 0) -> list[Box]:
        """Disjoint boxes that hold exactly these settings."""
        if dimension == len(self.axes):
            return [()]
        slices = defaultdict(list)
        for values in sorted(settings):
            slices[values[dimension]].append(values)
        holders = defaultdict(list)
        for value, members in slices.items():
            for rest in self.boxes(members, dimension + 1):
                holders[rest].append(value)
        positions = self._positions[dimension]
        return sorted(
            (tuple(value for _, value in run), *rest)
            for rest, values in holders.items()
            for _, run in groupby(enumerate(values), lambda each: positions[each[1]] - each[0])
        )

    def describe(self, box: Box) -> str:
        """Such as `A = 3..7, B = 10..50:10`. No value that was not tried is implied."""
        return ", ".join(f"{name} = {_run(run)}" for name, run in zip(self.names, box, strict=True))


def point_box(values: Values) -> Box:
    return tuple((value,) for value in values)


def _run(values: tuple[int, ...]) -> str:
    steps = {later - earlier for earlier, later in pairwise(values)}
    if steps == {1}:
        return f"{values[0]}..{values[-1]}"
    if len(steps) == 1 and len(values) > 2:
        return f"{values[0]}..{values[-1]}:{steps.pop()}"
    return ",".join(map(str, values))
