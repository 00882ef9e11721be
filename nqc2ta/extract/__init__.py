"""A program, the firmware that runs it and the world around it, as one network of automata."""

from nqc2ta.extract.assembly import FIRMWARES, extract, extract_team
from nqc2ta.extract.extraction import Actor, Extraction, Role
from nqc2ta.extract.signals import Signal

__all__ = ["FIRMWARES", "Actor", "Extraction", "Role", "Signal", "extract", "extract_team"]
