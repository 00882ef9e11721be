"""The compiler's stages in order, and the choice between today's NQC and NQC 1.x."""

from dataclasses import replace

from checker.source import InputError, Source
from nqc2ta.nqc.api import load_api
from nqc2ta.nqc.compilation import Compilation
from nqc2ta.nqc.dialect import looks_old
from nqc2ta.nqc.limits import room_to_recurse
from nqc2ta.nqc.link import link
from nqc2ta.nqc.macros import MacroTable
from nqc2ta.nqc.meanings import MacroMeanings
from nqc2ta.nqc.options import CompileOptions
from nqc2ta.nqc.parser import Parser, parse
from nqc2ta.rcx.image import Image

_OLD_SYNTAX = "this is NQC 1.x source: to flash it, today's nqc needs `task main()` and -1"


def compile_any_dialect(source: Source, options: CompileOptions) -> Compilation:
    """Today's language is tried first, so that whatever nqc accepts means what it does there."""
    try:
        return _compile(source, options)
    except InputError:
        if options.old_api or not looks_old(source, options.target):
            raise
    return _compile(source, replace(options, old_api=True))


def with_api_names(image: Image) -> Compilation:
    api = load_api(image.target, False)
    return Compilation(image, MacroMeanings(MacroTable(api), Parser(api), ()), ())


def _compile(source: Source, options: CompileOptions) -> Compilation:
    with room_to_recurse():
        parsed = parse(source, options)
        image = link(parsed)
    macros = MacroMeanings(parsed.preprocessor.macros, parsed.parser, image.globals)
    remarks = [_OLD_SYNTAX] if parsed.has_old_syntax else []
    remarks += parsed.preprocessor.remarks
    return Compilation(image, macros, tuple(remarks), frozenset(parsed.preprocessor.overridden))
