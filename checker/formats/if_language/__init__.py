"""Reads the part of IF 1.0 that TReX takes. docs/channels.md has the grammar."""
