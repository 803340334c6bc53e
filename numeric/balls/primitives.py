"""The terms that the vocabulary is lowered to, beside sympy's own functions. None simplifies itself."""

from typing import Any

import sympy as sp

from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Term

BODY, VARIABLE = Kind.BODY, Kind.VARIABLE


class Primitive(sp.Expr):
    is_commutative = True
    is_number = False


class Bound(Term):
    """A primitive whose second argument is a variable, bound in its first."""

    def __new__(cls, *args: Any) -> Any:
        return sp.Basic.__new__(cls, *args)


class unknown(Primitive):
    """A number that cannot be enclosed."""


class choice(Primitive):
    """`choice(condition, then, otherwise)`. sympy would fold a Piecewise out of a binder."""

    def __new__(cls, condition: Any, then: Any, otherwise: Any) -> Any:
        if condition is sp.true or then == otherwise:
            return then
        return otherwise if condition is sp.false else sp.Expr.__new__(cls, condition, then, otherwise)


class either(Primitive):
    """Formulas of equal value. The first is used that does not cancel."""


class log_gamma_density(Primitive):
    """`log_gamma_density(a, x)`, at rate 1."""


class log_beta_density(Primitive):
    """`log_beta_density(a, b, x)`."""


class far_erfcx(Primitive):
    """exp(z**2) erfc(z), bounded only where z is complex and far to the right."""


class Tabulated(Primitive):
    """A query of a lattice law at an integer, or of an ensemble anywhere: the law, then the point."""


class table_cdf(Tabulated): ...


class table_sf(Tabulated): ...


class table_mass(Tabulated): ...


class table_log_mass(Tabulated): ...


class table_crps(Primitive):
    """`table_crps(ensemble, y)`, where the members and the outcome are exact."""


class signed_integral(Bound, body=BODY, variable=VARIABLE, lo=BODY, hi=BODY):
    """An integral whose limits may come in either order."""


class running_integral(signed_integral):
    """An integral with the variable of an `along` as one of its limits."""


class mean_value(Bound, body=BODY, variable=VARIABLE, lo=BODY, hi=BODY):
    """The average of the body between two points, bounded by its range there."""


class along(Bound, curve=BODY, variable=VARIABLE, point=BODY, slope=BODY):
    """A continuous function at `point`. `curve` is the function and its derivative; `slope` is that there."""


class listed(Bound, body=BODY, variable=VARIABLE, lo=BODY, hi=BODY):
    """The values of the body at the integers from `lo` to `hi`."""
