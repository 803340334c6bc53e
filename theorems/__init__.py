"""States things: the vocabulary, the claims, and the searches for derivations. Symbolic only."""

from theorems.claim import Cite, Claim, Enclose, Have, Pointwise
from theorems.errors import InputError
from theorems.parser import parse
from theorems.vocabulary import *  # noqa: F403
from theorems.vocabulary import __all__ as _words

__all__ = ["Cite", "Claim", "Enclose", "Have", "InputError", "Pointwise", "parse", *_words]
