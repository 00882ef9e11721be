"""Checks the deadlines of LEGO RCX programs written in NQC."""
