"""Reads UPPAAL's .xml format."""

import re
from typing import Any

from checker.formats.branches import join_branches
from checker.formats.language import syntax
from checker.formats.language.lexer import Dialect
from checker.formats.language.parser import Parser
from checker.formats.language.text import Text
from checker.formats.loaded import Document
from checker.formats.versions import is_version_3
from checker.formats.xml_tree import Element, parse_xml
from checker.model.network import Urgency

_NAME = re.compile(r"\s*([A-Za-z_][A-Za-z0-9_$#]*)\s*")
_RULES = {
    "select": "select",
    "guard": "condition",
    "synchronisation": "sync",
    "assignment": "expressions",
}


def read_xml(text: Text) -> Document:
    root, doctype = parse_xml(text)
    if root.tag != "nta":
        raise root.error(f"this is not an UPPAAL model: it starts with <{root.tag}>, not <nta>")
    parser = Parser(_dialect(root, doctype))
    items: list[syntax.Parsed[syntax.Item]] = []
    for element in root.children:
        if element.tag == "template":
            items.append(_template(element, parser))
        elif element.tag == "lsc":
            raise element.error("live sequence charts are not supported")
        elif element.tag in ("declaration", "instantiation", "system"):
            code = element.text
            for item in parser.parse("items", code).tree:
                if isinstance(item, syntax.Process):
                    raise code.error(item.name.at, "in an .xml file a process is a <template>")
                items.append(syntax.Parsed(item, code))
    queries: list[tuple[Text, Text | None]] = [
        (query.text_of("formula"), query.text_of("comment"))
        for group in root.all("queries")
        for query in group.all("query")
    ]
    return Document(items, parser.dialect, root.text_of("declaration"), queries)


def _dialect(root: Element, doctype: str) -> Dialect:
    """UPPAAL 4.0 wrote flat-1_1.dtd, and 3.x wrote earlier ones."""
    code = [root.text_of(tag).content for tag in ("declaration", "system")]
    for template in root.all("template"):
        code.append(f"process P({template.text_of('parameter').content})")
        code.append(template.text_of("declaration").content)
        code += [
            f"{label.attributes.get('kind')} {label.text.content};"
            for transition in template.all("transition")
            for label in transition.all("label")
            if label.attributes.get("kind") in ("guard", "select")
        ]
    is_early = bool(re.search(r"flat-1_0|uppaal-1", doctype))
    if is_version_3("\n".join(code), presumed=is_early):
        return Dialect.VERSION_3
    return Dialect.VERSION_4_0 if is_early or "flat-1_1" in doctype else Dialect.CURRENT


def _name(text: Text) -> syntax.Name:
    match = _NAME.fullmatch(text.content)
    if not match:
        raise text.error(None, f"{text.content.strip()!r} is not a valid name")
    return syntax.Name(match.span(1), match[1])


def _template(element: Element, parser: Parser) -> syntax.Parsed[syntax.Item]:
    name_text = element.text_of("name")
    name = _name(name_text)
    numbers: dict[str | None, int] = {}
    for number, location in enumerate(element.all("location") + element.all("branchpoint")):
        if numbers.setdefault(location.attributes.get("id", ""), number) != number:
            raise location.error("another location has the same id")

    def referred(parent: Element, tag: str, what: str) -> int:
        found = parent.all(tag)
        if len(found) != 1:
            raise parent.error(f"this {parent.tag} needs exactly one {what}")
        if found[0].attributes.get("ref") not in numbers:
            raise found[0].error(f"the {what} is not a location of '{name.name}'")
        return numbers[found[0].attributes["ref"]]

    locations = [_location(each, parser) for each in element.all("location")]
    initial = referred(element, "init", "initial location")
    if initial >= len(locations):
        raise element.error("a template cannot start in a branch point")
    edges = [
        _edge(each, referred(each, "source", "source"), referred(each, "target", "target"), parser)
        for each in element.all("transition")
    ]
    parameter_rule = "old_parameters" if parser.dialect is Dialect.VERSION_3 else "parameters"
    template = syntax.Template(
        name,
        parser.parse(parameter_rule, element.text_of("parameter")),
        parser.parse("declarations", element.text_of("declaration")),
        locations,
        initial,
        join_branches(edges, len(locations)),
    )
    return syntax.Parsed(template, name_text)


def _labels(element: Element) -> dict[str, Text]:
    labels: dict[str, Text] = {}
    for label in element.all("label"):
        kind, text = label.attributes.get("kind", ""), label.text
        if text.content.strip() and labels.setdefault(kind, text) is not text:
            raise label.error(f"this {element.tag} already has a label of the kind '{kind}'")
    return labels


def _comment(labels: dict[str, Text]) -> str:
    return labels["comments"].content.strip() if "comments" in labels else ""


def _location(element: Element, parser: Parser) -> syntax.Location:
    """An exponential rate only weighs the runs, so it has no bearing on a verdict."""
    labels, name = _labels(element), element.text_of("name")
    committed, urgent = element.all("committed"), element.all("urgent")
    if committed and urgent:
        raise element.error("a location cannot be both committed and urgent")
    return syntax.Location(
        _name(name).name if name.content.strip() else f"_{element.attributes.get('id', '')}",
        element.span,
        parser.parse("condition", labels["invariant"]) if "invariant" in labels else None,
        Urgency.COMMITTED if committed else Urgency.URGENT if urgent else Urgency.NONE,
        _comment(labels),
    )


def _edge(element: Element, source: int, target: int, parser: Parser) -> syntax.Edge:
    labels = _labels(element)
    parsed: list[Any] = [
        parser.parse(rule, labels[kind]) if kind in labels else None
        for kind, rule in _RULES.items()
    ]
    return syntax.Edge(source, target, element.span, *parsed)._replace(comment=_comment(labels))
