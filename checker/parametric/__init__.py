"""Symbolic analysis of networks with unknown constants, counters and lossy channels, after TReX.

The decision procedure is imported only when a question about an unknown comes up.
"""

from checker.parametric.aldebaran import symbolic_graph
from checker.parametric.reach import Method
from checker.parametric.synthesis import Synthesis, synthesise

__all__ = ["Method", "Synthesis", "symbolic_graph", "synthesise"]
