"""Observer slicing: which processes matter, at each location of an observer."""
