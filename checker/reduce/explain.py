"""What the reductions take out of a network for some queries."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from checker.model.network import Network
from checker.model.queries import Form, Query
from checker.model.reductions import Removal
from checker.options import Options
from checker.reduce.allowed import allowed_for
from checker.reduce.criterion import Criterion
from checker.reduce.passes import reduce_network

_SHARING = (Form.POSSIBLY, Form.INVARIANTLY, Form.SUP, Form.INF)


def removals(network: Network, queries: Sequence[Query], options: Options) -> list[Removal]:
    """One that does not hold for all the queries says for which it does."""
    shared = [query for query in queries if query.form in _SHARING]
    groups = [shared] * bool(shared) + [[query] for query in queries if query not in shared]
    served: dict[Removal, list[Query]] = defaultdict(list)
    for group in groups:
        passes, criterion = allowed_for(network, group, options), Criterion.of_queries(group)
        for removal in dict.fromkeys(
            reduce_network(network, criterion, passes, options.observer)[1]
        ):
            served[removal] += group
    found = (
        removal if len(own) == len(queries) else replace(removal, why=removal.why + _only(own))
        for removal, own in served.items()
    )
    return sorted(found, key=lambda each: (each.span.source.name, each.span.line, each.what))


def _only(queries: list[Query]) -> str:
    more = f" and {len(queries) - 1} more" if len(queries) > 1 else ""
    return f", for '{queries[0].text}'{more}"
