"""The trusted checker: the only code that says `proved`. docs/trust.md is the guide to reading it."""

from verify.checker import rounding  # noqa: F401
from verify.checker.steps import Replay, context_of, refute, replay

__all__ = ["Replay", "context_of", "refute", "replay"]
