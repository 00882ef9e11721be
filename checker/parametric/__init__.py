"""Symbolic analysis of networks with unknown constants and unbounded counters, after TReX.

The decision procedure is imported only when a question about an unknown comes up.
"""

from checker.parametric.aldebaran import symbolic_graph
from checker.parametric.synthesis import Synthesis, synthesise

__all__ = ["Synthesis", "symbolic_graph", "synthesise"]
