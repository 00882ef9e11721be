"""The bricks that nqc knows, of which we take the two RCX generations."""

from checker.source import InputError, error, suggest
from nqc2ta.rcx.opcodes import Target

# In the order of the target byte in an image: nqc's name, and the product's.
BRICKS = {
    "RCX": "RCX",
    "CM": "CyberMaster",
    "Scout": "Scout",
    "RCX2": "RCX2",
    "Spy": "Spybot",
    "Swan": "Swan",
}


def parse_target(name: str, where: str = "-T") -> Target:
    """As in nqc, case does not matter."""
    for short_name, product in BRICKS.items():
        if name.lower() in (short_name.lower(), product.lower()):
            if short_name not in Target.__members__:
                raise _unsupported(where, f"the {product} is not supported")
            return Target[short_name]
    raise _unsupported(where, f"unknown target '{name}'", suggest(name, BRICKS))


def _unsupported(where: str, message: str, hint: str | None = None) -> InputError:
    return error(where, f"{message}: the target must be RCX or RCX2", hint)
