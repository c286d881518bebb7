"""The errors that users see."""

from importlib import import_module
from typing import Any


class InputError(ValueError):
    """Input that cannot be used. The message says where it is and what to do about it."""

    __module__ = "oddgraph"


class MissingLibraryError(ModuleNotFoundError):
    pass


def optional(module: str, package: str | None = None) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError:
        package = package or module.partition(".")[0]
        raise MissingLibraryError(
            f"this needs {package}; add it with: pip install {package}", name=module
        ) from None
