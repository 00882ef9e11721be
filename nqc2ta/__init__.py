"""Checks the deadlines of LEGO RCX programs written in NQC."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nqc2ta.api import Answer, InputError, check

__all__ = ["Answer", "InputError", "check"]


def __getattr__(name: str) -> Any:
    """The interface is loaded on first use, so that the command's --help stays quick."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from nqc2ta import api

    return getattr(api, name)
