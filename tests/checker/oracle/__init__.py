"""A slow, plain model checker that shares only the model's types with the engine.

semantics   what a network does, on exact clock values
regions     the finite graph of clock regions
answers     every form of query, decided on that graph
replay      whether a trace is a run, and shows what it claims
generate    seeded random networks and queries
compare     the engine against all of the above, and shrinking
describe    a case as text
"""
