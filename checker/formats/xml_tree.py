"""XML elements that know their place in the file. No entity is defined, and no DTD is loaded."""

from dataclasses import dataclass, field
from xml.parsers import expat

from checker.formats.language.text import Extent, Text
from checker.source import InputError, Span


@dataclass(slots=True)
class Element:
    """`pieces` are the stretches of its text, each with its offset in the file."""

    tag: str
    attributes: dict[str, str]
    file: Text
    at: Extent
    children: list["Element"] = field(default_factory=list)
    pieces: list[tuple[str, int]] = field(default_factory=list)

    @property
    def span(self) -> Span:
        return self.file.span(self.at)

    @property
    def text(self) -> Text:
        if self.children:
            raise self.children[0].error(f"a <{self.tag}> holds only text: write '<' as '&lt;'")
        anchors, length = [], 0
        for piece, offset in self.pieces:
            anchors.append((length, offset))
            length += len(piece)
        content = "".join(piece for piece, _ in self.pieces)
        return Text(content, self.file.source, self.file.line_starts, anchors or [(0, self.at[0])])

    def all(self, tag: str) -> list["Element"]:
        return [child for child in self.children if child.tag == tag]

    def text_of(self, tag: str) -> Text:
        """The text of a child, which is empty if there is no such child."""
        found = self.all(tag)
        if len(found) > 1:
            raise found[1].error(f"this {self.tag} already has a <{tag}>")
        return found[0].text if found else self.file.part(self.at[0], self.at[0])

    def error(self, message: str) -> InputError:
        return self.file.error(self.at, message)


def parse_xml(file: Text) -> tuple[Element, str]:
    """The root element, and the address of the DTD."""
    parser = expat.ParserCreate()
    open_elements = [Element("", {}, file, (0, 0))]
    doctype, line_count = "", len(file.line_starts)

    def offset(line: int, column: int) -> int:
        return file.line_starts[line - 1] + column if line < line_count else len(file.content)

    def here() -> int:
        return offset(parser.CurrentLineNumber, parser.CurrentColumnNumber)

    def start(tag: str, attributes: dict[str, str]) -> None:
        at = here()
        element = Element(tag, attributes, file, (at, at + len(tag) + 1))
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def note_text(piece: str) -> None:
        element = open_elements[-1]
        if not element.children:  # else it only indents them
            element.pieces.append((piece, here()))

    def note_doctype(_name: str, address: str | None, *_: object) -> None:
        nonlocal doctype
        doctype = address or ""

    def refuse_entity(name: str, *_: object) -> None:
        raise file.error((here(), here()), f"XML entities such as '{name}' are not supported")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = note_text
    parser.StartDoctypeDeclHandler = note_doctype
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(file.content, True)
    except expat.ExpatError as failure:
        at = offset(failure.lineno, failure.offset)
        raise file.error((at, at), f"bad XML: {expat.ErrorString(failure.code)}") from None
    return open_elements[0].children[0], doctype
