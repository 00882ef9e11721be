"""Running the built-in checks on an NQC text."""

import tempfile
from functools import partial
from pathlib import Path

from checker import Options
from checker.source import Source
from nqc2ta.extract import FIRMWARES, Team, extract
from nqc2ta.findings import inspect
from nqc2ta.nqc import CompileOptions, compile_source


def compiled(program, firmware="rcx-2.0", defines=()):
    options = CompileOptions(FIRMWARES[firmware], dict.fromkeys(defines, "1"))
    return compile_source(Source("p.nqc", program), options)


def inspected(program, *, firmware="rcx-2.0", world=None, fresh=False, defines=(), **options):
    compilation = compiled(program, firmware, defines)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.xta") if world else None
        if path:
            path.write_text(world)
        model = partial(extract, Team.lone(compilation, firmware), path, [])
        return inspect(compilation.program, model, fresh=fresh, options=Options(**options))
