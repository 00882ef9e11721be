"""Loading what is to be checked: a program on its brick, or a stand-alone model."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from checker import formats
from checker.model.expressions import Variable
from checker.model.network import Network
from checker.model.queries import Query
from checker.source import Files, Source, error, is_file, read_source, suggest
from nqc2ta.extract import Extraction, Signal, extract
from nqc2ta.jobs.casting import cast_bricks
from nqc2ta.jobs.request import Request
from nqc2ta.jobs.script import scripted_world
from nqc2ta.rcx.image import Image
from nqc2ta.report import SCRIPT, Setting

WORLD_SUFFIXES = (".env.toml", ".env.xta", ".env.xml")
_ASSUME = "--assume"
OVER_APPROXIMATE = "the model is an over-approximation: its runs may not be real ones"


class Subject(ABC):
    """No file may be written under a `reserved` name, since the next run would read it."""

    setting: Setting
    image: Image | None = None
    unbounded = False  # whether it has a counter or a channel with no bound
    reserved: Sequence[Path] = ()
    prefix = ""  # of the program's names, where its brick is one of several

    def __init__(self, request: Request) -> None:
        self.request = request
        self._assumptions = [Source(_ASSUME, f"A[] {text}") for text in request.assumed]
        self._assumed: dict[Network, tuple[Query, ...]] = {}

    @cached_property
    def properties(self) -> list[Source]:
        return [
            *map(read_source, self.request.property_files),
            *(Source("--query", text) for text in self.request.queries),
        ]

    @cached_property
    def exact(self) -> Extraction:
        return self._load(reduce=False)

    @cached_property
    def searched(self) -> Extraction:
        return self._load(reduce=True) if self.request.options.reduce else self.exact

    def assumed(self, model: Extraction) -> tuple[Query, ...]:
        """The texts of --assume, in the terms of one of the two models."""
        return self._assumed[model.network]

    @abstractmethod
    def unknowns(self, model: Extraction) -> Mapping[str, Variable]: ...

    @abstractmethod
    def _model(self, *, reduce: bool) -> Extraction:
        """Its queries are the properties, and then the assumptions."""

    def _load(self, *, reduce: bool) -> Extraction:
        model = self._model(reduce=reduce)
        assumed = tuple(each for each in model.queries if each.span.source.name == _ASSUME)
        if assumed and not self.unknowns(model):
            raise error("", "--assume restricts the unknowns, and --param has named none")
        self._assumed[model.network] = assumed
        return replace(model, queries=tuple(q for q in model.queries if q not in assumed))

    def _require(
        self, names: Iterable[str], known: Collection[str], kind: str, alike: Iterable[str] = ()
    ) -> None:
        """A misspelt name would otherwise leave the check as it was, and look like an answer."""
        for name in names:
            if name not in known:
                hint = suggest(name, {*known, *alike} - {name})
                raise error(str(self.request.file), f"there is no {kind} named '{name}'", hint)


class ProgramSubject(Subject):
    """An NQC program or an .rcx image, with its firmware and its world."""

    image: Image

    def __init__(self, request: Request, files: Files) -> None:
        super().__init__(request)
        self.reserved = [request.file.with_suffix(suffix) for suffix in WORLD_SUFFIXES]
        world = request.world
        if not (world or request.no_world or request.inputs):
            world = next(filter(is_file, self.reserved), None)
        team, own, self.setting = cast_bricks(request, world, alone=inspects(request))
        self.compilation, self.image = own.compilation, own.compilation.image
        self._settable, self.prefix = team.constants, own.prefix
        if request.inputs:
            self.setting = replace(self.setting, world=SCRIPT)
            files[str(SCRIPT)] = scripted_world(request.inputs, self.compilation.macros).encode()
        self.modeller = partial(extract, team, self.setting.world, constants=request.constants)

    def unknowns(self, model: Extraction) -> Mapping[str, Variable]:
        return model.world_model.unknowns if model.world_model else {}

    def _model(self, *, reduce: bool) -> Extraction:
        request, macros = self.request, self.compilation.macros
        model = self.modeller(
            (*self.properties, *self._assumptions),
            fresh=request.fresh,
            reduce=reduce,
            unknowns=frozenset(request.unknowns),
        )
        in_world = model.world_model.constants if model.world_model else frozenset()
        for name in request.unknowns:
            if name not in in_world and macros.resolve(name):
                hint = f"try its values one by one: --find {name}=LO..HI"
                raise error(str(request.file), f"the #define '{name}' cannot be an unknown", hint)
        self._require(request.unknowns, in_world, "constant of the world")
        known = in_world | self._settable
        self._require(request.constants, known, "#define or constant of the world", macros.names())
        return model


class ModelSubject(Subject):
    """A network of timed automata. With no properties given, it is asked its own."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        if misplaced := request.brick_arguments():
            raise error(str(request.file), f"{misplaced[0]} applies to programs, not to models")
        host = formats.Host(constants=request.constants, unknowns=frozenset(request.unknowns))
        self._read = formats.read_model(request.file, host)
        self._require((*request.constants, *request.unknowns), self._read.constants, "constant")
        self.setting, self.unbounded = Setting(request.file), self._read.unbounded

    def unknowns(self, model: Extraction) -> Mapping[str, Variable]:
        return self._read.unknowns

    def _model(self, *, reduce: bool) -> Extraction:
        model, network = self._read, self._read.network
        texts = (*self.properties, *self._assumptions)
        given = [each for text in texts for each in formats.parse_queries(text, model.names)]
        return Extraction(
            network,
            tuple(given if self.properties else (*formats.own_queries(model), *given)),
            assumptions=(OVER_APPROXIMATE,) if network.over_approximate else (),
            world=(),
            tellers={
                each: Signal(each, each.name, model.words.get(each, ()))
                for each in (*network.variables, *model.words)
            },
        )


def load(request: Request, files: Files) -> Subject:
    """`files` are those being remembered."""
    refuse_other_kinds(request.file)
    return ModelSubject(request) if is_model(request.file) else ProgramSubject(request, files)


def inspects(request: Request) -> bool:
    """Whether a program is asked nothing, and so gets the built-in checks."""
    asked = request.has_properties or request.unknowns or request.assumed
    return not (asked or request.explain or request.action_arguments() or is_model(request.file))


def is_model(path: Path) -> bool:
    """A file of no other known kind is NQC, since people save that as .c and .txt too."""
    return path.suffix.lower() in formats.READ_SUFFIXES


def refuse_other_kinds(path: Path) -> None:
    suffix = path.suffix.lower()
    options = {".q": ("a file of properties", "--check"), ".toml": ("a world", "--env")}
    if suffix in options:
        kind, option = options[suffix]
        hint = f"give it after {option}: nqc2ta PROGRAM.nqc {option} {path}"
        raise error(str(path), f"this is {kind}", hint)
    if suffix in (".dot", ".aut"):
        hint = f"FILE is NQC source, an .rcx image, or one of {', '.join(formats.READ_SUFFIXES)}"
        raise error(str(path), f"{suffix} files cannot be read", hint)
