"""`value` against `mpmath.quad` on the definition of the CRPS, at 50 digits."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from statistics import geometric_mean

import mpmath as mp

from benchmarks.timing import Row, best_time, command_time
from numeric import value

DIGITS = 50


def _student(x: mp.mpf) -> mp.mpf:
    tail = mp.betainc(2.5, 0.5, 0, 5 / (5 + x**2), regularized=True) / 2
    return tail if x < 0 else 1 - tail


LAWS = {
    "Normal(0, 1)": (mp.ncdf, -mp.inf),
    "Logistic(0, 1)": (lambda x: 1 / (1 + mp.exp(-x)), -mp.inf),
    "Gamma(2.5, 1)": (lambda x: mp.gammainc(2.5, 0, x, regularized=True), 0),
    "StudentT(5, 0, 1)": (_student, -mp.inf),
}
HARD = [
    "crps(LogNormal(0, 12), 1)",
    "crps(Poisson(400), 1000)",
    "proper_ad_score(Normal(0, 1), 3)",
    "expected(eps_log_score(Normal(0, 0.8), y, 1), y, Normal(0, 1))",
    "crps(FromPDF(x*exp(-x), x, 0, oo), 1)",
]


def _quad(cdf: Callable[[mp.mpf], mp.mpf], lo: mp.mpf) -> mp.mpf:
    with mp.workdps(DIGITS):
        y = mp.mpf("0.3")
        return mp.quad(lambda x: cdf(x) ** 2, [lo, y]) + mp.quad(lambda x: (1 - cdf(x)) ** 2, [y, mp.inf])


def _value_time(law: str, definition: bool) -> float:
    """Each call parses a text that was not seen before."""
    outcomes = (f"0.3{k:03}" for k in count())

    def call() -> None:
        assert value(f"crps({law}, {next(outcomes)})", DIGITS, definition=definition).rigorous

    return best_time(call, calls=1 if definition else 20)


def measure() -> Iterator[Row]:
    peers = {law: best_time(partial(_quad, *LAWS[law])) for law in LAWS}
    for definition, name in ((False, "value"), (True, "value from the definition")):
        ours = {law: _value_time(law, definition) for law in LAWS}
        for law in LAWS:
            yield Row(f"{name}: CRPS of {law}, {DIGITS} digits", ours[law], "mpmath.quad", peers[law])
        means = geometric_mean(ours.values()), geometric_mean(peers.values())
        yield Row(f"{name}: geometric mean of the four", means[0], "mpmath.quad", means[1])
    for text in HARD:
        yield Row(f"value from the definition: {text}", best_time(partial(value, text, definition=True)))
    yield Row("scoreproof value, start-up included", command_time("value", "crps(Normal(0, 1), 0.3)"))
