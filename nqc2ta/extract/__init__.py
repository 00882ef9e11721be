"""A program, the firmware that runs it and the world around it, as one network of automata."""

from nqc2ta.extract.assembly import FIRMWARES, extract
from nqc2ta.extract.extraction import Actor, Extraction, Role
from nqc2ta.extract.signals import Signal
from nqc2ta.extract.team import Team

__all__ = ["FIRMWARES", "Actor", "Extraction", "Role", "Signal", "Team", "extract"]
