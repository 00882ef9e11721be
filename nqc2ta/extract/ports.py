"""What the world can see of the brick, and give to it."""

from checker.formats import Meaning
from checker.model.expressions import Clock, Variable
from checker.model.network import Channel
from nqc2ta.extract.conversion import quantity_at
from nqc2ta.extract.flow import Flow
from nqc2ta.extract.terms import op

SENSOR_NAMES = ("SENSOR_1", "SENSOR_2", "SENSOR_3")
OUTPUT_NAMES = ("OUT_A", "OUT_B", "OUT_C")
OFF, FORWARD, REVERSE = range(3)
DRIVE_WORDS = ("off", "forward", "reverse")
FULL_POWER = 7
NO_MESSAGE = -1


class Ports:
    """The world's `MESSAGE` is `offered`, which the brick empties as it takes each message.

    Of several bricks each has a `prefix`, and shares `MESSAGE`, `time` and `now` with the `first`.
    """

    def __init__(self, flow: Flow, prefix: str = "", first: "Ports | None" = None) -> None:
        self.flow, self.prefix = flow, prefix
        self.quantities = [quantity_at(flow, port) for port in range(len(SENSOR_NAMES))]
        self.sensors = [
            Variable(prefix + name, quantity.values[0], quantity.values[-1])
            for name, quantity in zip(SENSOR_NAMES, self.quantities, strict=True)
        ]
        self.drives = [Variable(prefix + name, OFF, REVERSE) for name in OUTPUT_NAMES]
        self.powers = [
            Variable(f"{prefix}{name}_power", 0, FULL_POWER, initial=(FULL_POWER,))
            for name in OUTPUT_NAMES
        ]
        self.sent = Variable(f"{prefix}SENT", 0, 255)
        self.sound = Variable(f"{prefix}SOUND", 0, 1)
        self.offered = Variable("MESSAGE", NO_MESSAGE, 255, initial=(NO_MESSAGE,))
        self.time = Clock("time")
        self.now = Channel("now", broadcast=True, urgent=True)
        if first:
            self.offered, self.time, self.now = first.offered, first.time, first.now

    @property
    def variables(self) -> list[Variable]:
        return [*self.sensors, *self.drives, *self.powers, self.offered, self.sent, self.sound]

    @property
    def declared_names(self) -> list[str]:
        names = [*(each.name for each in self.variables), self.now.name, self.time.name]
        return names + [self.prefix.removesuffix(".")] * bool(self.prefix)

    def names(self) -> dict[str, Meaning]:
        """The names that worlds and queries share, without the prefix."""
        names: dict[str, Meaning] = {
            each.name.removeprefix(self.prefix): each
            for each in (*self.sensors, self.sent, self.sound)
        }
        for name, drive, power in zip(OUTPUT_NAMES, self.drives, self.powers, strict=True):
            names[f"{name}.fwd"] = op(drive, "==", FORWARD)
            names[f"{name}.rev"] = op(drive, "==", REVERSE)
            names[f"{name}.on"] = op(drive, "!=", OFF)
            names[f"{name}.power"] = power
        return names | {"time": self.time}
