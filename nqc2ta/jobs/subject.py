"""Loading what is to be checked: a program on its brick, or a stand-alone model."""

from collections.abc import Sequence
from pathlib import Path

from checker import formats
from checker.model.results import Change
from checker.source import Source, error
from nqc2ta.extract import FIRMWARES, Extraction, extract
from nqc2ta.jobs.request import Request
from nqc2ta.nqc import Compilation, CompileOptions, compile_file, load_image
from nqc2ta.rcx.opcodes import Target
from nqc2ta.rcx.targets import parse_target
from nqc2ta.report import Setting

WORLD_SUFFIXES = (".env.toml", ".env.xta", ".env.xml")
OVER_APPROXIMATE = "the model is an over-approximation: its runs may not be real ones"


class ProgramSubject:
    """An NQC program or an .rcx image, with its firmware and its world."""

    def __init__(self, request: Request) -> None:
        self._fresh = request.fresh
        self._firmware = request.firmware or next(iter(FIRMWARES))
        if self._firmware not in FIRMWARES:
            hint = f"choose from {', '.join(FIRMWARES)}"
            raise error("--firmware", f"there is no firmware '{self._firmware}'", hint)
        compilation = self._compilation = _compile(request, FIRMWARES[self._firmware])
        self.image = compilation.image
        if self.image.target is Target.RCX2 and FIRMWARES[self._firmware] is Target.RCX:
            message = f"firmware {self._firmware} cannot run a program compiled for RCX2"
            raise error(str(request.file), message, "compile it with -TRCX, or change --firmware")

        beside = [request.file.with_suffix(suffix) for suffix in WORLD_SUFFIXES]
        default = None if request.no_world else next(filter(Path.exists, beside), None)
        self._world = request.world or default
        self.setting = Setting(request.file, self._firmware, self._world, compilation.remarks)
        # A file written beside the program under a world's name would be the next run's world.
        self.inputs = [*beside, *(Path(source.name) for source in self.image.sources)]

    def model(self, properties: Sequence[Source], *, reduce: bool) -> Extraction:
        parts = (self._compilation, self._firmware, self._world, properties)
        return extract(*parts, fresh=self._fresh, reduce=reduce)


class ModelSubject:
    """A network of timed automata. With no properties given, it is asked its own."""

    image = None

    def __init__(self, request: Request) -> None:
        if misplaced := request.brick_arguments():
            raise error(str(request.file), f"{misplaced[0]} applies to programs, not to models")
        self._model = formats.read_model(request.file)
        self.setting = Setting(request.file)
        self.inputs: list[Path] = []

    def model(self, properties: Sequence[Source], *, reduce: bool) -> Extraction:
        model, network = self._model, self._model.network
        given = [each for text in properties for each in formats.parse_queries(text, model.names)]
        return Extraction(
            network,
            tuple(given if properties else formats.own_queries(model)),
            assumptions=(OVER_APPROXIMATE,) if network.over_approximate else (),
            world=(),
            tellers=dict.fromkeys(network.variables, _tell),
        )


Subject = ProgramSubject | ModelSubject


def load(request: Request) -> Subject:
    """A file of no other known kind is NQC, since people save that as .c and .txt too."""
    suffix = request.file.suffix.lower()
    if suffix == ".q":
        hint = f"name the program first: nqc2ta PROGRAM.nqc --check {request.file}"
        raise error(str(request.file), "this is a file of properties", hint)
    if suffix in (".if", ".toml", ".dot"):
        hint = f"FILE is NQC source, an .rcx image, or one of {', '.join(formats.READ_SUFFIXES)}"
        raise error(str(request.file), f"{suffix} files cannot be read", hint)
    return ModelSubject(request) if suffix in formats.READ_SUFFIXES else ProgramSubject(request)


def _compile(request: Request, default_target: Target) -> Compilation:
    if request.file.suffix.lower() == ".rcx":
        if misplaced := request.compiler_arguments():
            raise error(str(request.file), f"{misplaced[0]} applies to source, not to an image")
        return load_image(request.file)
    options = CompileOptions(
        parse_target(request.target) if request.target else default_target,
        {name: text for name, _, text in (each.partition("=") for each in request.defines)},
        request.undefines,
        request.include_dirs,
        request.old_api,
    )
    return compile_file(request.file, options)


def _tell(change: Change) -> str:
    variable, position, subscripts = change.variable, change.index, ""
    for length in reversed(variable.shape):
        position, index = divmod(position, length)
        subscripts = f"[{index}]{subscripts}"
    old, new = (str(bool(n)).lower() if variable.is_bool else n for n in (change.old, change.new))
    return f"{variable.name}{subscripts}: {old} -> {new}"
