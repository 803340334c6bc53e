"""A user's distribution as its independent coordinates."""

import sympy as sp

from theorems.errors import InputError
from theorems.parser import read
from theorems.vocabulary import Independent
from theorems.vocabulary.distribution import Distribution


def marginals(source: str | sp.Basic, role: str) -> list[Distribution]:
    """The laws of the coordinates; `role` names the argument in an error."""
    law = read(source).expr
    if not isinstance(law, Distribution):
        raise InputError(f"the {role} must be a distribution such as Normal(0, 1), not {law}")
    return list(law.laws) if isinstance(law, Independent) else [law]
