"""Writes UPPAAL's .xml format."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from checker.formats.marks import mark
from checker.formats.write.layout import LINE_HEIGHT, Arrow, Point, lay_out
from checker.formats.write.naming import one_line
from checker.formats.write.uppaal import EdgeText, LocationText, QueryText, TemplateText, listing
from checker.model.network import Network, Urgency
from checker.model.queries import Form, Query

_PROLOGUE = """<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' \
'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'>
"""
_WRAP_AFTER = 48


def write_xml(network: Network, queries: Sequence[Query]) -> str:
    model = listing(network, queries, ".xml", watch=True)
    root = Element("nta")
    SubElement(root, "declaration").text = "\n".join(model.declarations)
    first_id = 0
    for template in model.templates:
        root.append(_template(template, first_id))
        first_id += len(template.locations)
    SubElement(root, "system").text = model.system
    if model.queries:
        SubElement(root, "queries").extend(map(_query, model.queries))
    indent(root, "\t")
    return f"{_PROLOGUE}{tostring(root, encoding='unicode')}\n"


def _query(query: QueryText) -> Element:
    element = Element("query")
    SubElement(element, "formula").text = query.formula
    comment = f"Written as: {one_line(query.original.text)}"
    if query.original.form in (Form.WITHIN, Form.RESPONSE):
        comment += f"\n// {mark('query', query.own)}"
    SubElement(element, "comment").text = comment
    return element


def _at(point: Point) -> dict[str, str]:
    return {"x": str(point[0]), "y": str(point[1])}


def _wrapped(text: str, joint: str) -> str:
    return text.replace(f"{joint} ", f"{joint}\n") if len(text) > _WRAP_AFTER else text


def _location_labels(location: LocationText) -> dict[str, str]:
    return {"invariant": location.invariant, "comments": location.comment}


def _edge_labels(edge: EdgeText) -> dict[str, str]:
    return {
        "select": edge.select,
        "guard": _wrapped(edge.guard, "&&"),
        "synchronisation": edge.sync,
        "assignment": ",\n".join(edge.updates),
        "comments": edge.comment,
    }


def _shown(labels: dict[str, str]) -> list[str]:
    """A comment has no place on the canvas: the editor shows it in a tooltip."""
    texts = [text for kind, text in labels.items() if kind != "comments"]
    return [line for text in texts for line in text.splitlines()]


def _add_labels(parent: Element, labels: dict[str, str], corner: Point) -> None:
    x, y = corner
    for kind, text in labels.items():
        if text:
            place = {} if kind == "comments" else _at((x, y))
            SubElement(parent, "label", {"kind": kind, **place}).text = text
            y += LINE_HEIGHT * len(text.splitlines())


def _template(template: TemplateText, first_id: int) -> Element:
    layout = lay_out(
        [[each.name, *_shown(_location_labels(each))] for each in template.locations],
        [Arrow(each.source, each.target, _shown(_edge_labels(each))) for each in template.edges],
        template.initial,
    )
    element = Element("template")
    SubElement(element, "name").text = template.name
    SubElement(element, "declaration").text = "\n".join(template.declarations).strip()
    for number, location in enumerate(template.locations):
        attributes = {"id": f"id{first_id + number}", **_at(layout.centres[number])}
        node = SubElement(element, "location", attributes)
        x, y = layout.caption(number)
        SubElement(node, "name", _at((x, y))).text = location.name
        _add_labels(node, _location_labels(location), (x, y + LINE_HEIGHT))
        if location.urgency is not Urgency.NONE:
            SubElement(node, location.urgency.name.lower())
    SubElement(element, "init", ref=f"id{first_id + template.initial}")
    for number, edge in enumerate(template.edges):
        node, route = SubElement(element, "transition"), layout.routes[number]
        SubElement(node, "source", ref=f"id{first_id + edge.source}")
        SubElement(node, "target", ref=f"id{first_id + edge.target}")
        _add_labels(node, _edge_labels(edge), route.label)
        for nail in route.nails:
            SubElement(node, "nail", _at(nail))
    return element
