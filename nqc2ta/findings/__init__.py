"""The built-in checks: what can be said about a program with no property to go by.

A survey of the bytecode settles what it can and leaves suspicions. For each kind, a watch is added
to the model, and the model checker confirms a suspicion with a run or refutes it.
"""

from nqc2ta.findings.inspection import inspect
from nqc2ta.findings.search import WorldError

__all__ = ["WorldError", "inspect"]
