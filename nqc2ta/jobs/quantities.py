"""Numbers with units, as people type them."""

import re
from collections.abc import Mapping
from fractions import Fraction

MILLISECONDS = {"ms": 1, "s": 1000, "min": 60_000}
SECONDS: dict[str, int | Fraction] = {"s": 1, "min": 60, "ms": Fraction(1, 1000), "h": 3600}
BYTES = {"MB": 10**6, "GB": 10**9}


def quantity(text: str, units: Mapping[str, int | Fraction]) -> Fraction | None:
    """A bare number is in the first of the `units`. A prefix names a unit too: 2G is 2GB."""
    match = re.fullmatch(r"([0-9]{0,12}\.?[0-9]{1,12})\s*([a-z]*)", text.strip().lower())
    if match:
        for unit, size in units.items():
            if unit.lower().startswith(match[2]):
                return Fraction(match[1]) * size
    return None
