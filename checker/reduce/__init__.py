"""Passes that make a network cheaper to search."""
