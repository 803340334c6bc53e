"""The one error type for bad input."""


class InputError(ValueError):
    """The input is malformed, outside its domain or past a stated limit. The message names the cause."""
