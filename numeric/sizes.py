"""Refuses a count, a time or a file that is past its limit."""

from functools import partial
from itertools import islice
from numbers import Integral, Real
from pathlib import Path

from theorems.errors import InputError

MOST_SECONDS = 1_000_000
MEGABYTE = 10**6


def require_count(name: str, count: object, least: int, most: int) -> None:
    if not isinstance(count, Integral) or not least <= int(count) <= most:
        raise InputError(f"{name} must be a whole number from {least} to {most}, not {count!r}")


def require_seconds(name: str, seconds: object) -> None:
    if not isinstance(seconds, Real) or not 0 < float(seconds) <= MOST_SECONDS:
        raise InputError(f"{name} must be positive and at most a million seconds, not {seconds!r}")


def read_file(path: Path, megabytes: int) -> bytes:
    """The contents of a file, or of a pipe, whose size shows only as it is read."""
    try:
        with path.open("rb") as file:
            if path.stat().st_size <= megabytes * MEGABYTE:
                blocks = list(islice(iter(partial(file.read, MEGABYTE), b""), megabytes))
                if not file.read(1):
                    return b"".join(blocks)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    raise InputError(f"{path} is larger than the limit of {megabytes} MB")
