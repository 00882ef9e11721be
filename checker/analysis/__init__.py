"""Answers each form of query with searches of the engine, and backs the answer with a run."""
