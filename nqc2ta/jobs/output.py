"""Writing files so that nothing is lost."""

import os
from collections.abc import Iterable
from pathlib import Path

from checker.source import error


def refuse_to_overwrite(inputs: Iterable[Path], output: Path) -> None:
    real = os.path.realpath(output)
    for path in inputs:
        if real == os.path.realpath(path) or (_exist(output, path) and output.samefile(path)):
            raise error(str(output), "this name is that of an input", "choose another name")


def write_whole(path: Path, content: bytes) -> None:
    """Afterwards the file holds all of `content`, or else is as it was."""
    target = Path(os.path.realpath(path))
    if _exist(target) and not target.is_file():
        raise error(str(path), "cannot write here: it is not an ordinary file")
    draft = target.with_name(f".nqc2ta-{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(target)
    except OSError as failure:
        raise error(str(path), f"cannot write the file: {failure.strerror}") from None
    finally:
        if _exist(draft):
            draft.unlink()


def _exist(*paths: Path) -> bool:
    """Unlike `Path.exists`, this never raises."""
    return all(map(os.path.exists, paths))
