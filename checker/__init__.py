"""A model checker for networks of timed automata."""
