"""Writing files so that nothing is lost."""

import os
import shutil
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from checker.source import error


def require_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        *others, last = suffixes
        raise error(
            str(path), f"the name must end in {', '.join(others)}{' or ' * bool(others)}{last}"
        )


def require_room(outputs: Iterable[Path], inputs: Collection[Path | str]) -> None:
    """Refuses a name that cannot or must not be written."""
    targets = set()
    for path in outputs:
        target = _real(path)
        if target in targets:
            raise error(str(path), "this name is given to two outputs")
        targets.add(target)
        if any(_same(target, _real(name)) for name in inputs):
            raise error(str(path), "this name is that of an input", "choose another name")
        if os.path.lexists(target) and not os.path.isfile(target):
            raise error(str(path), "cannot write here: it is not an ordinary file")
        if not os.path.isdir(target.parent):
            raise error(str(path), "cannot write the file: there is no such folder")
        if not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
            raise error(str(path), "cannot write the file: permission is denied")


def write_files(
    contents: Mapping[Path, str | bytes], inputs: Collection[Path | str]
) -> tuple[Path, ...]:
    """Afterwards each file holds all of its content, or else is as it was."""
    require_room(contents, inputs)
    for path, content in contents.items():
        target = _real(path)
        draft = target.with_name(f".nqc2ta-{os.getpid()}.tmp")
        try:
            draft.write_bytes(
                content.encode(errors="replace") if isinstance(content, str) else content
            )
            with suppress(OSError):
                shutil.copymode(target, draft)
            draft.replace(target)
        except OSError as failure:
            raise error(str(path), f"cannot write the file: {failure.strerror}") from None
        finally:
            with suppress(OSError):
                draft.unlink()
    return tuple(contents)


def _real(path: Path | str) -> Path:
    return Path(os.path.realpath(path))


def _same(one: Path, other: Path) -> bool:
    """Hard links, and names that differ in case on macOS, lead to one file too."""
    try:
        return one.samefile(other)
    except OSError:
        return one == other
