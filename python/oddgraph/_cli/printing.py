"""Standard output, which may be a file on a full disk."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from .._util.errors import InputError


@contextmanager
def printing() -> Iterator[None]:
    try:
        yield
        # A closed pipe must show here, where click ends quietly, and not at exit.
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        # Python would try the unwritten text again at exit.
        with suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise InputError(f"cannot write standard output: {error.strerror}") from None
