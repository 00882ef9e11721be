"""The order of the passes.

Each keeps every process and edge in its place, so that a path of the result names the same moves
in the original.
"""

from dataclasses import replace

from checker.engine.problem import Problem
from checker.model.walk import Node
from checker.reduce.dead_variables import reset_dead_variables
from checker.reduce.twins import order_twins
from checker.reduce.unread_variables import drop_unread_variables


def reduce_problem(problem: Problem) -> Problem:
    observed: list[Node] = [p for w in problem.watches for p in (w.bound, w.only_at) if p]
    observed += [part for goal in problem.goals for part in (goal.condition, goal.measure) if part]
    network = problem.network
    for reduce in (drop_unread_variables, reset_dead_variables, order_twins):
        network = reduce(network, observed)
    return problem if network is problem.network else replace(problem, network=network)
