"""NQC source to the bytecode that nqc 3.1 r6 emits.

lexer -> preprocessor -> parser (grammar, builder) -> link (inline, statements, assembler)

The stages are imported on first use, since lark alone takes longer to load than `--help` to print.
"""

from pathlib import Path

from checker.source import Source, read_source
from nqc2ta.nqc.compilation import Compilation, Macros, Meaning
from nqc2ta.nqc.options import CompileOptions
from nqc2ta.rcx.image import read_image

__all__ = [
    "Compilation",
    "CompileOptions",
    "Macros",
    "Meaning",
    "compile_file",
    "compile_source",
    "load_image",
]


def compile_file(path: Path, options: CompileOptions) -> Compilation:
    """Raises `InputError` for a program that nqc rejects."""
    return compile_source(read_source(path), options)


def compile_source(source: Source, options: CompileOptions) -> Compilation:
    """As `compile_file`. Includes are looked for beside the file that `source.name` names."""
    from nqc2ta.nqc.driver import compile_any_dialect

    return compile_any_dialect(source, options)


def load_image(path: Path) -> Compilation:
    """A .rcx image, with spans that point into its listing, and the API's constants as macros."""
    from nqc2ta.nqc.driver import with_api_names

    return with_api_names(read_image(path))
