"""The few words beyond the vocabulary that formulas are rewritten in, for floating point."""

import sympy as sp

from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Term


class either(sp.Function):
    """Several formulas for one number. Each lane takes the first that is accurate there."""


class log_ndtr(sp.Function):
    """The logarithm of the standard normal CDF."""


class others(Term, pmv=Kind.VECTOR, index=Kind.REAL):
    """1 - pmv[index], as the sum of the other entries."""


class log_share(sp.Function):
    """log(a), given a and 1 - a."""


class ensemble_crps(Term, y=Kind.REAL, xs=Kind.VECTOR, fair=Kind.COUNT, weights=Kind.VECTOR, optional=1):
    """The CRPS of an ensemble, or the fair one if `fair` is 1."""


class log_add(sp.Function):
    """log(exp(a) + exp(b))."""


class exp1(sp.Function):
    """The exponential integral E1."""


class i0e(sp.Function):
    """The Bessel function I0, times exp(-|x|)."""


class i1e(sp.Function):
    """The Bessel function I1, times exp(-|x|)."""


class digamma(sp.Function):
    """The derivative of loggamma."""
