"""Makes Hypothesis's draws depend on the seed alone."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from unittest.mock import patch

from hypothesis.internal.conjecture import providers

_drawing = threading.RLock()


@contextmanager
def seed_alone() -> Iterator[None]:
    """Hypothesis would mix in the constants of whatever modules are loaded, and cache them on disk."""
    with _drawing, patch.multiple(providers, _get_local_constants=providers.Constants, CONSTANTS_CACHE={}):
        yield
