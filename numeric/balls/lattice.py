"""The probabilities of the laws on the integers."""

from itertools import accumulate

from flint import arb, fmpq

from numeric.balls.arithmetic import (
    INF,
    NEG_INF,
    ONE,
    SHARE,
    UNKNOWN,
    ZERO,
    Number,
    compare,
    exp,
    floor,
    inverse,
    is_finite,
    is_point,
    is_zero,
    larger,
    log,
)
from numeric.balls.germs import Germ
from numeric.balls.incomplete import beta_i, falling_series, gamma_p, gamma_q
from numeric.balls.intervals import Interval
from numeric.balls.special import loggamma

_BLOCK = 256


class Lattice:
    """A unimodal law on the integers from `lo` to `hi`, whose ratio of successive masses is monotone.

    Probabilities are tabulated a block at a time, each tail summed from its own small end.
    """

    lo: Number = ZERO
    hi: Number = INF
    mode: Number
    last_ratio: Number = ZERO

    def __init__(self) -> None:
        self._blocks: dict[int, tuple[list[Number], list[Number]]] = {}

    def inner_log_mass(self, k: Number) -> Number:
        raise NotImplementedError

    def ratio(self, k: Number) -> Number:
        """The mass at k + 1 over the mass at k."""
        raise NotImplementedError

    def up_to(self, k: fmpq) -> Number:
        """P(X <= k), for lo <= k < hi."""
        raise NotImplementedError

    def beyond(self, k: fmpq) -> Number:
        """P(X > k), for lo <= k < hi."""
        raise NotImplementedError

    def log_mass(self, k: Number) -> Number:
        below, above = compare(k, self.lo), compare(k, self.hi)
        if below == -1 or above == 1:
            return NEG_INF
        if below == above == 0:
            return ZERO
        if type(k) is Interval and is_point(self.mode):
            near = Interval.of(floor(self.mode - 1), floor(self.mode + 1))
            peaks = range(_whole(max(near.lo, k.lo)), _whole(min(near.hi, k.hi)) + 1)
            return Interval.of(*(self.log_mass(fmpq(j)) for j in (_whole(k.lo), _whole(k.hi), *peaks)))
        return UNKNOWN if None in (below, above) else self.inner_log_mass(k)

    def mass(self, k: Number) -> Number:
        if type(k) is Interval and not is_finite(self.log_mass(k)):
            inside = k.within(self.lo, k.hi if self.hi is INF else self.hi)
            return ZERO if self.log_mass(k) is NEG_INF else Interval.of(ZERO, exp(self.log_mass(inside)))
        return exp(self.log_mass(k))

    def cdf(self, k: Number) -> Number:
        return 1 - self.sf(k) if type(k) is Germ else self._tail(k, 0)

    def sf(self, k: Number) -> Number:
        if type(k) is Germ and compare(k, self.lo) == 1 and self.hi is INF:
            steepest = larger(self.ratio(k + 1), self.last_ratio)
            return self.mass(k + 1) * inverse(1 - steepest * SHARE)
        return self._tail(k, 1)

    def _tail(self, k: Number, upper: int) -> Number:
        if compare(k, self.lo) == -1:
            return (ZERO, ONE)[upper]
        if compare(k, self.hi) in (0, 1):
            return (ONE, ZERO)[upper]
        if type(k) is Interval:
            return k.monotone(lambda end: self._single(fmpq(_whole(end)), upper))
        if type(k) is not fmpq:
            return UNKNOWN
        if not is_point(self.mode):
            return self.beyond(k) if upper else self.up_to(k)
        number, place = divmod(int(k - self.lo), _BLOCK)
        if number not in self._blocks:
            self._blocks[number] = self._block(self.lo + number * _BLOCK)
        return self._blocks[number][upper][place]

    def _single(self, k: fmpq, upper: int) -> Number:
        """One probability, without tabulating its neighbours."""
        if (
            compare(k, self.lo) == -1
            or compare(k, self.hi) in (0, 1)
            or int(k - self.lo) // _BLOCK in self._blocks
        ):
            return self._tail(k, upper)
        return self.beyond(k) if upper else self.up_to(k)

    def _block(self, first: fmpq) -> tuple[list[Number], list[Number]]:
        count = _BLOCK if self.hi is INF else min(_BLOCK, int(self.hi - first))
        masses = [arb(self.mass(first))]
        for step in range(count - 1):
            masses.append(masses[-1] * self.ratio(first + step))
        below = accumulate(masses[1:], initial=self.up_to(first))
        above = accumulate(masses[:0:-1], initial=self.beyond(first + count - 1))
        return list(below), list(above)[::-1]


def _whole(x: arb) -> int:
    return int(x.floor().unique_fmpz())


def _log_choose(n: Number, k: Number) -> Number:
    if is_zero(k) or is_zero(n - k):
        return ZERO
    return loggamma(n + 1) - loggamma(k + 1) - loggamma(n - k + 1)


class Poisson(Lattice):
    def __init__(self, mean: Number) -> None:
        super().__init__()
        self.mode = self.mean = mean

    def inner_log_mass(self, k: Number) -> Number:
        return k * log(self.mean) - self.mean - loggamma(k + 1)

    def ratio(self, k: Number) -> Number:
        return self.mean * inverse(k + 1)

    def up_to(self, k: fmpq) -> Number:
        return gamma_q(k + 1, self.mean)

    def beyond(self, k: fmpq) -> Number:
        return gamma_p(k + 1, self.mean)


class Binomial(Lattice):
    def __init__(self, n: Number, p: Number) -> None:
        super().__init__()
        self.n, self.p, self.mode = n, p, (n + 1) * p
        self.lo, self.hi = n if is_zero(1 - p) else ZERO, ZERO if is_zero(p) else n

    def inner_log_mass(self, k: Number) -> Number:
        return _log_choose(self.n, k) + k * log(self.p) + (self.n - k) * log(1 - self.p)

    def ratio(self, k: Number) -> Number:
        return (self.n - k) * self.p / ((k + 1) * (1 - self.p))

    def up_to(self, k: fmpq) -> Number:
        return beta_i(self.n - k, k + 1, 1 - self.p)

    def beyond(self, k: fmpq) -> Number:
        return beta_i(k + 1, self.n - k, self.p)


class NegativeBinomial(Lattice):
    def __init__(self, n: Number, p: Number) -> None:
        super().__init__()
        self.n, self.p, self.last_ratio = n, p, 1 - p
        self.mode, self.hi = (n - 1) * (1 - p) * inverse(p), ZERO if is_zero(1 - p) else INF

    def inner_log_mass(self, k: Number) -> Number:
        ways = ZERO if is_zero(k) else loggamma(self.n + k) - loggamma(self.n) - loggamma(k + 1)
        return ways + self.n * log(self.p) + k * log(1 - self.p)

    def ratio(self, k: Number) -> Number:
        return (self.n + k) * (1 - self.p) * inverse(k + 1)

    def up_to(self, k: fmpq) -> Number:
        return beta_i(self.n, k + 1, self.p)

    def beyond(self, k: fmpq) -> Number:
        return beta_i(k + 1, self.n, 1 - self.p)


class Hypergeometric(Lattice):
    def __init__(self, successes: Number, failures: Number, draws: Number) -> None:
        super().__init__()
        self.successes, self.failures, self.draws = successes, failures, draws
        self.lo, self.hi = max(ZERO, draws - failures), min(successes, draws)
        self.mode = (draws + 1) * (successes + 1) / (successes + failures + 2)

    def inner_log_mass(self, k: Number) -> Number:
        ways = _log_choose(self.successes, k) + _log_choose(self.failures, self.draws - k)
        return ways - _log_choose(self.successes + self.failures, self.draws)

    def ratio(self, k: Number) -> Number:
        return (self.successes - k) * (self.draws - k) / ((k + 1) * (self.failures - self.draws + k + 1))

    def up_to(self, k: fmpq) -> Number:
        if k + 1 > self.mode:
            return 1 - self.beyond(k)
        return self.mass(k) * falling_series(lambda j: 1 / self.ratio(k - j - 1) if k - j > self.lo else ZERO)

    def beyond(self, k: fmpq) -> Number:
        if k + 1 > self.mode:
            return self.mass(k + 1) * falling_series(lambda j: self.ratio(k + 1 + j))
        return 1 - self.up_to(k)
