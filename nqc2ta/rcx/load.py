"""An image's bytes to a program of instructions, refusing what the brick could not follow."""

from dataclasses import replace

from checker.source import Source, Span, error
from nqc2ta.rcx.decode import Undecodable, decode
from nqc2ta.rcx.image import Chunk, Image, Kind, Origins
from nqc2ta.rcx.listing import listing, listing_lines
from nqc2ta.rcx.program import Instruction, Program, Routine


def load_program(image: Image) -> Program:
    """An image without source gets its own listing as the text that its spans point into."""
    if not image.sources:
        image = _listed(image)
    routines = {
        kind: {
            chunk.number: _routine(chunk)
            for chunk in sorted(image.chunks, key=lambda chunk: chunk.number)
            if chunk.kind is kind
        }
        for kind in Kind
    }
    return Program(
        image.target, routines[Kind.TASK], routines[Kind.SUB], image.globals, image.sources
    )


def _routine(chunk: Chunk) -> Routine:
    assert chunk.origins
    instructions = []
    for item in decode(chunk.code):
        span = chunk.origins.at(item.address)
        if isinstance(item, Undecodable):
            raise error(span, f"cannot model the code of '{chunk.name}': {item.reason}")
        instructions.append(Instruction(*item, span))
    targets = {None, len(chunk.code), *(instruction.address for instruction in instructions)}
    for instruction in instructions:
        if instruction.target not in targets:
            message = f"no instruction of '{chunk.name}' starts at {instruction.target}"
            raise error(instruction.span, f"cannot model this jump: {message}")
    definition = chunk.origins.definition
    return Routine(
        chunk.number,
        chunk.name,
        chunk.code,
        tuple(instructions),
        chunk.locals,
        definition,
        chunk.origins.intent,
    )


def _listed(image: Image) -> Image:
    source = Source(image.name, listing(image))
    lines = [
        (line, Span(source, number, 1, number, len(line.text) + 1))
        for number, line in enumerate(listing_lines(image), start=1)
    ]

    def origins(chunk: Chunk) -> Origins:
        heading, *code = [(line.address or 0, span) for line, span in lines if line.chunk is chunk]
        return Origins(heading[1], tuple(code))

    chunks = tuple(replace(chunk, origins=origins(chunk)) for chunk in image.chunks)
    return replace(image, chunks=chunks, sources=(source,))
