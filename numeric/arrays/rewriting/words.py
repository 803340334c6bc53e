"""The words beyond the vocabulary that formulas are rewritten in, for floating point."""

from numeric.balls.primitives import BODY, VARIABLE, Bound, Primitive


class log_ndtr(Primitive):
    """The logarithm of the standard normal CDF."""


class expit(Primitive):
    """1/(1 + exp(-x))."""


class log_add(Primitive):
    """`log_add(a, b)` is log(exp(a) + exp(b))."""


class log_share(Primitive):
    """`log_share(a, 1 - a)` is log(a)."""


class log_excess(Primitive):
    """`log_excess(d)` is (1 + d) log(1 + d) - d."""


class half_beta(Primitive):
    """`half_beta(a)` is beta(1/2, a)."""


class digamma(Primitive):
    """The derivative of loggamma."""


class exp1(Primitive):
    """The exponential integral E1."""


class i0e(Primitive):
    """The Bessel function I0, times exp(-|x|)."""


class i1e(Primitive):
    """The Bessel function I1, times exp(-|x|)."""


class others(Primitive):
    """`others(p, i)` is 1 - p[i], as the sum of the other entries."""


class ranked(Primitive):
    """`ranked(values, keys, k)` is the kth of the `values`, in the order of the `keys`."""


class nonnegative(Primitive):
    """Its argument, which is unknown wherever it is seen to be negative."""


class dimension(Primitive):
    """The length of each vector in a list of members."""


class differences(Primitive):
    """`differences(p, q)` counts the entries in which two vectors, as given, differ."""


class ensemble_crps(Primitive):
    """`ensemble_crps(y, xs, fair, weights)`. It is the fair score if `fair` is 1; `weights` is optional."""


class so_far(Primitive):
    """`so_far(term, k)`, within a sum over k, adds up the term from the first k to this one."""


class from_here(Primitive):
    """`from_here(term, k)`, within a sum over k, adds up the term from this k to the last."""


class lattice_mean(Bound, terms=BODY, k=VARIABLE):
    """`lattice_mean((term, mass), k)` sums the term over k = 0, 1, ... until the mass is used up."""


class panels(Bound, body=BODY, x=VARIABLE, lo=BODY, hi=BODY, kinks=BODY, centres=BODY):
    """An integral, with the points where its body changes formula and those where it may peak."""
