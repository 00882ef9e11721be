"""Writes UPPAAL's .xta format."""

from collections.abc import Iterator, Sequence

from checker.formats.marks import mark
from checker.formats.write.printer import INDENT
from checker.formats.write.uppaal import EdgeText, TemplateText, listing
from checker.model.network import Network, Urgency
from checker.model.queries import Query


def write_xta(network: Network, queries: Sequence[Query]) -> str:
    model = listing(network, queries, ".xta", watch=False)
    lines = list(model.declarations)
    for template in model.templates:
        body = (line and INDENT + line for line in _body(template))
        lines += ["", f"process {template.name}() {{", *body, "}"]
    lines += ["", model.system, *(f"// {mark('query', query.own)}" for query in model.queries)]
    return "\n".join(lines).lstrip() + "\n"


def _body(template: TemplateText) -> Iterator[str]:
    locations = template.locations
    yield from template.declarations
    yield from _listed(
        "state",
        [
            (f"{each.name} {{ {each.invariant} }}" if each.invariant else each.name, each.comment)
            for each in locations
        ],
    )
    for keyword, urgency in (("commit", Urgency.COMMITTED), ("urgent", Urgency.URGENT)):
        if names := [each.name for each in locations if each.urgency is urgency]:
            yield f"{keyword} {', '.join(names)};"
    yield f"init {locations[template.initial].name};"
    edges = [
        (f"{locations[e.source].name} -> {locations[e.target].name} {{{_labels(e)} }}", e.comment)
        for e in template.edges
    ]
    yield from _listed("trans", edges)


def _listed(keyword: str, entries: list[tuple[str, str]]) -> Iterator[str]:
    if entries:
        yield keyword
    for number, (entry, comment) in enumerate(entries, 1):
        yield f"{INDENT}{entry}{',' if number < len(entries) else ';'}  // {comment}"


def _labels(edge: EdgeText) -> str:
    labels = {
        "select": edge.select,
        "guard": edge.guard,
        "sync": edge.sync,
        "assign": ", ".join(edge.updates),
    }
    return "".join(f" {keyword} {text};" for keyword, text in labels.items() if text)
