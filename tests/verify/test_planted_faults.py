"""Sound implementations, each with faults planted in it. The sound ones must pass, and no faulty one may."""

import math

import numpy as np
import pytest
from scipy import special

import verify

ROOT_PI = math.sqrt(math.pi)


def floats(*values):
    return [np.asarray(value, dtype=float) for value in values]


def normal(y, mu, sigma, constant=1 / ROOT_PI, erf=special.erf):
    y, mu, sigma = floats(y, mu, sigma)
    z = (y - mu) / sigma
    return sigma * (z * erf(z / math.sqrt(2)) + math.sqrt(2 / math.pi) * np.exp(-z * z / 2) - constant)


def logistic(y, mu, s):
    z = np.abs(np.subtract(y, mu, dtype=float)) / s
    return s * (z + 2 * np.log1p(np.exp(-z)) - 1)


def exponential(y, rate):
    y, rate = floats(y, rate)
    return np.abs(y) + (2 * np.expm1(-rate * np.maximum(y, 0)) + 0.5) / rate


def uniform(y, a, b):
    y, a, b = floats(y, a, b)
    inside = np.clip(y, a, b)
    u = (inside - a) / (b - a)
    return np.abs(y - inside) + (b - a) * (u * u - u + 1 / 3)


def log_normal(y, mu, sigma):
    y, mu, sigma = floats(y, mu, sigma)
    return ((y - mu) / sigma) ** 2 / 2 + np.log(sigma) + math.log(2 * math.pi) / 2


def log_exponential(y, rate):
    y, rate = floats(y, rate)
    return np.where(y < 0, np.inf, rate * y - np.log(rate))


def log_poisson(y, mean):
    y, mean = floats(y, mean)
    possible = (y >= 0) & (y == np.floor(y))
    return np.where(possible, mean - y * np.log(mean) + special.gammaln(y + 1), np.inf)


def log_gumbel_or_gev(y, xi, cut=0.0):
    y, xi = floats(y, xi)
    t = np.where(np.abs(xi) <= cut, y, np.log1p(xi * y) / xi)
    return np.where(xi * y <= -1, np.inf, (1 + xi) * t + np.exp(-t))


def censored_mean(mu, a, b):
    return np.clip(*floats(mu, a, b))


def pinball(q, y, level):
    q, y, level = floats(q, y, level)
    return np.where(y < q, 1 - level, level) * np.abs(q - y)


def interval(lo, hi, y, alpha):
    lo, hi, y, alpha = floats(lo, hi, y, alpha)
    return hi - lo + 2 / alpha * (np.maximum(lo - y, 0) + np.maximum(y - hi, 0))


def ensemble(y, xs, sort=np.sort):
    errors = sort(np.asarray(xs, dtype=float) - np.asarray(y, dtype=float)[..., None])
    n = errors.shape[-1]
    return 2 * np.mean(errors * ((errors > 0) - (np.arange(n) + 0.5) / n), axis=-1)


def kl(p, q):
    return np.sum(p * np.log(p / q), axis=-1)


def brier(p, y):
    return np.sum((p - (np.arange(p.shape[-1]) == np.asarray(y)[..., None])) ** 2, axis=-1)


SOUND = {
    normal: "crps(Normal(mu, sigma), y)",
    logistic: "crps(Logistic(mu, s), y)",
    exponential: "crps(Exponential(rate), y)",
    uniform: "crps(Uniform(a, b), y)",
    log_normal: "-log_score(Normal(mu, sigma), y)",
    log_exponential: "-log_score(Exponential(rate), y)",
    log_poisson: "-log_score(Poisson(mean), y)",
    log_gumbel_or_gev: "-log_score(GEV(xi, 0, 1), y)",
    censored_mean: "expected(x, x, Censored(Point(mu), a, b))",
    pinball: "quantile_score(q, y, level)",
    interval: "interval_score(lo, hi, y, alpha)",
    ensemble: "crps(Ensemble(xs), y)",
    kl: "kl(p, q)",
    brier: "brier(p, y)",
}
GIVEN = {log_gumbel_or_gev: "xi > -1"}


def in_band(x, lo, hi):
    """The ends are text, so that the certifier cannot read them from the code."""
    return (x > float(lo)) & (x < float(hi))


def rough_erf(x):
    """Abramowitz and Stegun 7.1.26, good to 1.5e-7."""
    t = 1 / (1 + 0.3275911 * np.abs(x))
    series = np.polyval([1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592, 0], t)
    return np.sign(x) * (1 - series * np.exp(-x * x))


def shifts_in_place(y, mu, sigma):
    y = np.asarray(y, dtype=float)
    if y.shape == np.shape(mu):
        y -= mu
        return normal(y, 0, sigma)
    return normal(y, mu, sigma)


def sorts_in_place(y, xs):
    xs.sort()
    return ensemble(y, xs)


def keeps_integer_type(y, mu, sigma):
    out = np.empty(np.broadcast(y, mu, sigma).shape, dtype=np.asarray(y).dtype)
    out[...] = normal(y, mu, sigma)
    return out


def branches_on_whole_array(y, rate):
    y, rate = floats(y, rate)
    return np.abs(y) + 0.5 / rate if np.all(y < 0) else np.abs(y) + (2 * np.expm1(-rate * y) + 0.5) / rate


def one_branch_for_all(y, rate):
    y, rate = floats(y, rate)
    return np.abs(y) + 0.5 / rate if np.any(y < 0) else exponential(y, rate)


def recycles(y, mu, sigma):
    shape = np.broadcast(y, mu, sigma).shape
    return normal(*(np.resize(x, shape) for x in (y, mu, sigma)))


def refuses_equal_ends(lo, hi, y, alpha):
    if np.any(np.asarray(lo) >= hi):
        raise ValueError("lo must be less than hi")
    return interval(lo, hi, y, alpha)


def last_block_lost(y, mu, sigma):
    score = np.array(normal(y, mu, sigma))
    if score.size > 256:
        score[score.size // 256 * 256 :] = 0
    return score


def naive_logistic(y, mu, s):
    z = np.subtract(y, mu, dtype=float) / s
    return s * (z + 2 * np.log1p(np.exp(-z)) - 1)


# The name of the fault: its sound twin, the kind of finding that it must cause, and the faulty function.
FAULTS = {
    "constant cut to 7 digits": (normal, "value", lambda y, mu, sigma: normal(y, mu, sigma, 0.5641896)),
    "constant cut to 8 digits": (normal, "value", lambda y, mu, sigma: normal(y, mu, sigma, 0.56418958)),
    "approximate erf": (normal, "value", lambda y, mu, sigma: normal(y, mu, sigma, erf=rough_erf)),
    "band of z, 0.02 wide": (
        normal,
        "value",
        lambda y, mu, sigma: normal(y, mu, sigma) * (1 + 1e-6 * in_band((y - mu) / sigma, "1.71", "1.73")),
    ),
    "band of z in the tail": (
        normal,
        "value",
        lambda y, mu, sigma: normal(y, mu, sigma) * (1 + 1e-6 * in_band((y - mu) / sigma, "-7.4", "-7.3")),
    ),
    "band of z named in the code": (
        normal,
        "value",
        lambda y, mu, sigma: normal(y, mu, sigma) * (1 + 1e-6 * (np.abs((y - mu) / sigma - 2.3456) < 1e-5)),
    ),
    "band of the scale": (
        normal,
        "value",
        lambda y, mu, sigma: normal(y, mu, sigma) * (1 + 1e-6 * in_band(sigma, "4.1", "4.3")),
    ),
    "scale clipped below": (normal, "value", lambda y, mu, sigma: normal(y, mu, np.maximum(sigma, 1e-8))),
    "scale clipped above": (normal, "value", lambda y, mu, sigma: normal(y, mu, np.minimum(sigma, 1e8))),
    "epsilon added to the scale": (normal, "value", lambda y, mu, sigma: normal(y, mu, sigma + 1e-12)),
    "result in float32": (normal, "value", lambda y, mu, sigma: np.float32(normal(y, mu, sigma))),
    "0/0 at the centre": (
        normal,
        "nan",
        lambda y, mu, sigma: normal(y, mu, sigma, erf=lambda x: x / np.abs(x) * special.erf(np.abs(x))),
    ),
    "outcome overwritten": (normal, "overwrite", shifts_in_place),
    "integer result for an integer outcome": (normal, "integer", keeps_integer_type),
    "arguments recycled": (normal, "broadcast", recycles),
    "result flattened": (normal, "broadcast", lambda y, mu, sigma: np.ravel(normal(y, mu, sigma))),
    "first scale for all": (normal, "array", lambda y, mu, sigma: normal(y, mu, np.ravel(sigma)[0])),
    "last block lost": (normal, "array", last_block_lost),
    "variance for scale": (normal, "convention", lambda y, mu, sigma: normal(y, mu, np.sqrt(sigma))),
    "overflow in one tail": (logistic, "infinite", naive_logistic),
    "tail cut short": (
        logistic,
        "value",
        lambda y, mu, s: np.where(np.abs(y - mu) > 12 * s, np.abs(y - mu) - s, logistic(y, mu, s)),
    ),
    "outcome below the support": (exponential, "value", lambda y, rate: exponential(np.maximum(y, 0), rate)),
    "one branch for the array": (exponential, "array", one_branch_for_all),
    "branch only if all need it": (exponential, "array", branches_on_whole_array),
    "scale for rate": (exponential, "convention", lambda y, rate: exponential(y, 1 / rate)),
    "outcome above the support": (uniform, "value", lambda y, a, b: uniform(np.minimum(y, b), a, b)),
    "narrow window widened": (uniform, "value", lambda y, a, b: uniform(y, a, np.maximum(b, a + 1e-6))),
    "log of an underflown density": (
        log_normal,
        "infinite",
        lambda y, mu, sigma: -np.log(np.exp(-log_normal(y, mu, sigma))),
    ),
    "score capped": (log_normal, "value", lambda y, mu, sigma: np.minimum(log_normal(y, mu, sigma), 1e12)),
    "sign": (log_normal, "convention", lambda y, mu, sigma: -log_normal(y, mu, sigma)),
    "edge left out of the support": (
        log_exponential,
        "infinite",
        lambda y, rate: np.where(np.asarray(y) > 0, log_exponential(y, rate), np.inf),
    ),
    "finite outside the support": (
        log_exponential,
        "value",
        lambda y, rate: np.nan_to_num(log_exponential(y, rate)),
    ),
    "fractional count accepted": (log_poisson, "value", lambda y, mean: log_poisson(np.floor(y), mean)),
    "factorial overflows": (
        log_poisson,
        "infinite",
        lambda y, mean: log_poisson(y, mean) + np.where(np.isinf(special.factorial(y)), np.inf, 0),
    ),
    "shape near 0 taken for 0": (log_gumbel_or_gev, "value", lambda y, xi: log_gumbel_or_gev(y, xi, 1e-7)),
    "shape 0 forgotten": (log_gumbel_or_gev, "nan", lambda y, xi: log_gumbel_or_gev(y, xi, -1)),
    "one infinite bound": (
        censored_mean,
        "nan",
        lambda mu, a, b: censored_mean(mu, a, b) + np.where(np.isinf(a) != np.isinf(b), np.nan, 0),
    ),
    "level clipped": (pinball, "value", lambda q, y, level: pinball(q, y, np.clip(level, 1e-7, 1))),
    "close taken for equal": (
        pinball,
        "value",
        lambda q, y, level: np.where(np.isclose(q, y, 1e-7, 0), 0, pinball(q, y, level)),
    ),
    "twice the loss": (pinball, "convention", lambda q, y, level: 2 * pinball(q, y, level)),
    "interval of one point refused": (interval, "exception", refuses_equal_ends),
    "members sorted in place": (ensemble, "overwrite", sorts_in_place),
    "members assumed sorted": (ensemble, "value", lambda y, xs: ensemble(y, xs, lambda x: x)),
    "ties dropped": (ensemble, "value", lambda y, xs: ensemble(y, np.unique(xs) if xs.ndim == 1 else xs)),
    "single member": (ensemble, "nan", lambda y, xs: ensemble(y, xs) + (0 if xs.shape[-1] > 1 else np.nan)),
    "long ensembles cut": (ensemble, "value", lambda y, xs: ensemble(y, xs[..., :100])),
    "epsilon in the logarithm": (kl, "value", lambda p, q: kl(p, q + 1e-12)),
    "small probabilities clipped": (kl, "value", lambda p, q: kl(p, np.maximum(q, 1e-7))),
    "nearly equal taken for equal": (
        kl,
        "value",
        lambda p, q: np.where(np.all(np.abs(p - q) < 1e-4, axis=-1), 0, kl(p, q)),
    ),
    "bits for nats": (kl, "convention", lambda p, q: kl(p, q) / math.log(2)),
    "swapped": (kl, "convention", lambda p, q: kl(q, p)),
    "last outcome lost": (brier, "value", lambda p, y: brier(p, np.minimum(y, max(1, p.shape[-1] - 2)))),
}
SEEDS = [pytest.param(seed, marks=pytest.mark.slow) for seed in range(5)]


def certified(function, twin, **options):
    return verify.certify(function, SOUND[twin], given=GIVEN.get(twin, ()), **options)


def assert_found(name, **options):
    twin, kind, function = FAULTS[name]
    certificate = certified(function, twin, **options)
    assert certificate.verdict == "fail"
    assert kind in {finding.kind for finding in certificate.findings}, certificate


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FAULTS)
def test_every_fault_is_found_at_the_default_settings(name, seed):
    assert_found(name, seed=seed)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("twin", SOUND, ids=lambda twin: twin.__name__)
def test_every_sound_twin_passes_at_the_default_settings(twin, seed):
    certificate = certified(twin, twin, seed=seed)
    assert certificate.verdict == "pass", certificate


@pytest.mark.parametrize("name", {kind: name for name, (_, kind, _) in FAULTS.items()}.values())
def test_a_fault_of_each_kind_is_found_in_a_short_run(name):
    assert_found(name, cases=700)


@pytest.mark.parametrize("twin", SOUND, ids=lambda twin: twin.__name__)
def test_a_sound_twin_passes_a_short_run(twin):
    certificate = certified(twin, twin, cases=300)
    assert certificate.verdict == "pass", certificate
