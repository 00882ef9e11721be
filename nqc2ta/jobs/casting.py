"""Which bricks a request is about, each with its program compiled."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from checker.source import error
from nqc2ta.extract import FIRMWARES
from nqc2ta.extract.parts.roster import Entry, read_roster
from nqc2ta.extract.team import Member, Team
from nqc2ta.jobs.compiling import compile_program
from nqc2ta.jobs.request import Request
from nqc2ta.rcx.opcodes import Target
from nqc2ta.report import Setting


class Cast(NamedTuple):
    """`own` is the first brick that runs the request's file."""

    team: Team
    own: Member
    setting: Setting


def cast_bricks(request: Request, world: Path | None, *, alone: bool) -> Cast:
    """With `alone`, a world of several bricks gives no more than the settings of the own one."""
    if request.firmware and request.firmware not in FIRMWARES:
        hint = f"choose from {', '.join(FIRMWARES)}"
        raise error("--firmware", f"there is no firmware '{request.firmware}'", hint)
    roster = read_roster(world, request.constants, FIRMWARES)
    if roster is None:
        return _lone(request, _member(request), world)
    entries = roster.entries
    own = next((each for each in entries if _runs(each, request.file)), None)
    if own is None:
        hint = "a brick with no 'program' runs the file that is given on the command line"
        raise entries[0].table.error("program", f"no brick runs {request.file}", hint)
    if alone:
        remark = f"the built-in checks take '{own.name}' alone, and leave out the world {world}"
        return _lone(request, _listed(request, own), None, remark)
    members = tuple(_listed(request, entry) for entry in entries)
    overridden = (name for member in members for name in member.compilation.overridden)
    firmwares = " and ".join(dict.fromkeys(member.firmware for member in members))
    remarks = dict.fromkeys(remark for each in members for remark in each.compilation.remarks)
    return Cast(
        Team(members, roster.air, roster.constants.union(overridden)),
        members[entries.index(own)],
        Setting(request.file, firmwares, world, tuple(remarks)),
    )


def _lone(request: Request, member: Member, world: Path | None, *remarks: str) -> Cast:
    compilation, firmware = member.compilation, member.firmware
    setting = Setting(request.file, firmware, world, compilation.remarks + remarks)
    return Cast(Team.lone(compilation, firmware), member, setting)


def _runs(entry: Entry, file: Path) -> bool:
    return entry.program is None or entry.program.resolve() == file.resolve()


def _listed(request: Request, entry: Entry) -> Member:
    """A brick's own settings outrank the command line's, and `--set left.N` does `--set N`."""
    prefix = f"{entry.name}."
    own = {n.removeprefix(prefix): v for n, v in request.constants.items() if n.startswith(prefix)}
    if entry.program and entry.program.suffix.lower() == ".rcx":
        request = replace(request, defines=(), undefines=(), include_dirs=(), target=None)
    member = _member(
        replace(
            request,
            files=(entry.program or request.file,),
            defines=request.defines + entry.defines,
            firmware=entry.firmware or request.firmware,
            constants={**request.constants, **own},
        )
    )
    met = member.compilation.overridden
    overridden = met | {prefix + name for name in met}
    compilation = replace(member.compilation, overridden=overridden)
    return Member(compilation, member.firmware, entry.name, entry.start)


def _member(request: Request) -> Member:
    firmware = request.firmware or next(iter(FIRMWARES))
    compilation = compile_program(request, FIRMWARES[firmware])
    if compilation.image.target is Target.RCX2 and FIRMWARES[firmware] is Target.RCX:
        message = f"firmware {firmware} cannot run a program compiled for RCX2"
        raise error(str(request.file), message, "compile it with -TRCX, or change --firmware")
    return Member(compilation, firmware)
