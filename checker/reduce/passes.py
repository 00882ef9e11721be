"""The order of the passes.

Each keeps every process and edge in its place, so that a path of the result names the same moves
in the original.
"""

from dataclasses import replace

from checker.engine.problem import Problem
from checker.model.walk import Node
from checker.reduce.dead_variables import reset_dead_variables


def reduce_problem(problem: Problem) -> Problem:
    observed: list[Node] = [watch.bound for watch in problem.watches]
    observed += [part for goal in problem.goals for part in (goal.condition, goal.measure) if part]
    network = reset_dead_variables(problem.network, observed)
    return problem if network is problem.network else replace(problem, network=network)
