"""Compiled kernels on disk, in the user's cache folder.

Numba's own cache notices a change to an entry's file only, and not to the kernels that it calls.
Here each version of the kernels has a folder, whichever installation it belongs to.
"""

import functools
import hashlib
import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core import caching, runtime, serialize


@functools.cache
def cache_folder() -> Path:
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(path.read_bytes())
    return platformdirs.user_cache_path("nqc2ta") / f"kernels-{digest.hexdigest()[:16]}"


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> int:
        return 0

    def get_disambiguator(self) -> str:
        return "entry"

    @classmethod
    def from_function(cls, *_: Any) -> "_Locator":
        return cls()


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    """Machine code is not loaded unless it is what was written."""

    _locator_classes = (_Locator,)

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        content = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(content), content

    def rebuild(self, context: Any, saved: tuple[int, bytes]) -> Any:
        intact = zlib.crc32(saved[1]) == saved[0]
        return super().rebuild(context, pickle.loads(saved[1])) if intact else None


class DiskCache(caching.FunctionCache):  # type: ignore[misc]
    """What cannot be read or written is compiled again."""

    _impl_class = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first load all of its compiler, which takes longer than most checks.
        runtime.rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except MemoryError:
            raise
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, compiled)
