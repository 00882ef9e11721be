"""Sizes past which a model is refused."""

MAX_NESTING = 120  # of expressions, statements and types; keeps every recursive pass shallow
MAX_ELEMENTS = 1_000_000  # integers and channels, in one declaration and in all together
MAX_CLOCKS = 1_000
MAX_PROCESSES = 2_000
MAX_EDGES = 1_000_000
MAX_SELECTIONS = 1_000_000  # combinations of the selects of one edge
MAX_UNROLLED = 200_000  # copies of quantifier bodies, in one model or query
MAX_REPEATED = 10_000  # terms of an operand that `abs` or a choice between clock bounds copies
MAX_CONSTANT_STEPS = 1_000_000  # loop turns and calls, to compute one constant

INT32_MIN = -(2**31)
INT32_MAX = 2**31 - 1
