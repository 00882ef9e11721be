"""A request's program, compiled as its options say."""

from dataclasses import replace

from checker.source import InputError, Span, error
from nqc2ta.jobs.request import Request
from nqc2ta.nqc import Compilation, CompileOptions, compile_file, load_image
from nqc2ta.rcx.opcodes import Target
from nqc2ta.rcx.targets import parse_target


def compile_program(request: Request, default_target: Target) -> Compilation:
    """A constant of the request replaces a #define or a -D, or else stands in for a missing one."""
    if request.file.suffix.lower() == ".rcx":
        if misplaced := request.compiler_arguments():
            raise error(str(request.file), f"{misplaced[0]} applies to source, not to an image")
        return load_image(request.file)
    constants = request.constants
    defines = {name: text for name, _, text in (each.partition("=") for each in request.defines)}
    options = CompileOptions(
        parse_target(request.target) if request.target else default_target,
        undefines=request.undefines,
        include_dirs=request.include_dirs,
        old_api=request.old_api,
        overrides=constants,
    )
    defined = constants.keys() & defines.keys() - set(request.undefines)
    while True:
        defines |= {name: f"({constants[name]})" for name in defined}
        try:
            compilation = compile_file(request.file, replace(options, defines=defines))
        except InputError as failure:
            name = _text_at(failure.diagnostics[0].where)
            if name not in constants or name in defined:
                raise
            defined.add(name)
        else:
            return replace(compilation, overridden=compilation.overridden | defined)


def _text_at(where: Span | str) -> str:
    if isinstance(where, str):
        return ""
    return where.source.line(where.line)[where.column - 1 : where.end_column - 1]
