"""The one representation of networks, queries and results."""
