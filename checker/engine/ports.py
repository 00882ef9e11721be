"""Numbers the channels and events on which edges meet."""

import math

import numpy as np

from checker.engine.kernels.layout import MEETING, MEMBER, PORT, Tables
from checker.model.network import Channel, Network


class Ports:
    """Port 0 belongs to edges that move alone.

    A move's priority is that of its port plus the highest of its processes', scaled so that ports
    count first.
    """

    def __init__(self, network: Network) -> None:
        self._network = network
        self._process_ranks = _ranks({process.priority for process in network.processes})
        self._ranks = _ranks(network.channel_priorities, len(self._process_ranks))
        self.has_priorities = len(self._ranks) * len(self._process_ranks) > 1
        self._rows = [(False, False, self._ranks[network.default_priority])]
        self._events: dict[tuple[str, str], int] = {}
        self._channels: dict[Channel, int] = {}

    def of_channel(self, channel: Channel) -> int:
        """That of its first element."""
        if channel not in self._channels:
            self._channels[channel] = len(self._rows)
            default = (self._network.default_priority,) * math.prod(channel.shape)
            for level in channel.priorities or default:
                self._rows.append((channel.broadcast, channel.urgent, self._ranks[level]))
        return self._channels[channel]

    def of_event(self, process: str, event: str) -> int:
        if (process, event) not in self._events:
            self._events[process, event] = len(self._rows)
            self._rows.append(self._rows[0])
        return self._events[process, event]

    def process_priority(self, level: int) -> int:
        return self._process_ranks[level]

    def fill(self, tables: Tables) -> None:
        members: list[tuple[int, bool]] = []
        led: dict[int, list[tuple[int, int]]] = {}
        for rendezvous in self._network.rendezvous:
            seats = [(self.of_event(each.process, each.event), each.weak) for each in rendezvous]
            strong = [port for port, weak in seats if not weak]
            for port in strong[:1] or [port for port, _ in seats]:
                led.setdefault(port, []).append((len(members), len(members) + len(seats)))
            members += seats
        meetings: list[tuple[int, int]] = []
        ports = []
        for port, row in enumerate(self._rows):
            ports.append((*row, len(meetings), len(meetings) + len(led.get(port, ()))))
            meetings += led.get(port, ())
        tables.ports = np.array(ports, PORT)
        tables.meetings = np.array(meetings, MEETING)
        tables.members = np.array(members, MEMBER)
        tables.has_priorities = self.has_priorities
        tables.has_urgent_channels = any(channel.urgent for channel in self._channels)


def _ranks(levels: set[int], scale: int = 1) -> dict[int, int]:
    return {level: rank * scale for rank, level in enumerate(sorted(levels))}
