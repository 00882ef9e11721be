"""Edges of which every cycle of the network takes one. A search ends even if it remembers only the
states that they lead to (Behrmann, Larsen and Pelánek, 2003)."""

from collections.abc import Iterable

import networkx as nx

from checker.model.network import Edge, Network, Process


def loop_entries(network: Network) -> set[Edge]:
    """Those into a location where a process's loops begin."""
    found: set[Edge] = set()
    for process in network.processes:
        entries = {edge.target for edge in _back_edges(process)}
        found.update(edge for edge in process.edges if edge.target in entries)
    return found


def covering_set(network: Network) -> set[Edge]:
    """Every move has an edge that does not receive, so a cycle of a process that only receives
    needs no edge of its own."""
    found: set[Edge] = set()
    for process in network.processes:
        leads = [edge for edge in process.edges if not edge.sync or edge.sync.sends]
        graph = _graph(process, set(process.edges) - set(leads))
        for edge in leads:
            if nx.has_path(graph, edge.target, edge.source):
                found.add(edge)
            else:
                graph.add_edge(edge.source, edge.target)
    return found


def _graph(process: Process, edges: Iterable[Edge]) -> "nx.DiGraph[int]":
    graph: nx.DiGraph[int] = nx.DiGraph()
    graph.add_nodes_from([process.initial, *range(len(process.locations))])
    graph.add_edges_from((edge.source, edge.target) for edge in edges)
    return graph


def _back_edges(process: Process) -> list[Edge]:
    order = nx.dfs_postorder_nodes(_graph(process, process.edges))
    finished = {location: k for k, location in enumerate(order)}
    return [edge for edge in process.edges if finished[edge.target] >= finished[edge.source]]
