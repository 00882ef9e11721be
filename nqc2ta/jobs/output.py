"""Writing files so that nothing is lost."""

import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from checker.source import error


def require_suffix(path: Path, suffixes: Collection[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise error(str(path), f"the name must end in {' or '.join(suffixes)}")


def require_room(outputs: Iterable[Path], inputs: Collection[Path | str]) -> None:
    """Refuses a name that cannot or must not be written."""
    for path in outputs:
        target = _real(path)
        if any(_same(target, _real(name)) for name in inputs):
            raise error(str(path), "this name is that of an input", "choose another name")
        if os.path.lexists(target) and not os.path.isfile(target):
            raise error(str(path), "cannot write here: it is not an ordinary file")
        if not os.path.isdir(target.parent):
            raise error(str(path), "cannot write the file: there is no such folder")
        if not os.access(target if os.path.exists(target) else target.parent, os.W_OK):
            raise error(str(path), "cannot write the file: permission is denied")


def write_files(contents: Mapping[Path, bytes], inputs: Collection[Path | str]) -> tuple[Path, ...]:
    """Afterwards each file holds all of its content, or else is as it was."""
    require_room(contents, inputs)
    for path, content in contents.items():
        target = _real(path)
        draft = target.with_name(f".nqc2ta-{os.getpid()}.tmp")
        try:
            draft.write_bytes(content)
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
