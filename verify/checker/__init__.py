"""The trusted checker: the only code that says `proved`. docs/trust.md is the guide to reading it."""

from verify.checker.steps import Replay, refute, replay

__all__ = ["Replay", "refute", "replay"]
