"""What a user of `vectorize` relies on: known values, shapes, types, errors, memory and pickling."""

import ast
import csv
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import sympy as sp
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from numeric import value, vectorize
from numeric.arrays import exact
from numeric.arrays.running.scope import BLOCK
from theorems import Normal, crps
from theorems.errors import InputError

CASES = Path(__file__).parents[1] / "cases"
NORMAL = "crps(Normal(mu, sigma), y)", "y,mu,sigma"


def table(name):
    with (CASES / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


# How the vocabulary writes each call of peer-faults.tsv, with the arguments in the call's own order.
PEER_CALLS = {
    "weighted_interval_score": ("(abs(y - m) + a*interval_score(lo, hi, y, a))/3", "y,m,lo,hi,a"),
    "crps_hypergeometric": ("crps(Hypergeometric(m, n, k), y)", "y,m,n,k"),
    "crps_poisson": ("crps(Poisson(m), y)", "y,m"),
    "logs_poisson": ("-log_score(Poisson(m), y)", "y,m"),
    "crps_csg0": ("crps(Censored(Affine(Gamma(a, r), -shift, 1), 0, oo), y)", "y,a,r,shift"),
    "crps_clogistic": ("crps(Censored(Logistic(m, s), a, b), y)", "y,m,s,a,b"),
    "crps_gtct": (
        "crps(Mixture([Point(a), Truncated(StudentT(n, m, s), a, b), Point(b)], [u, 1 - u - w, w]), y)",
        "y,n,m,s,a,b,u,w",
    ),
    "crps_beta": ("crps(Beta(a, b), y)", "y,a,b"),
    "crps_gev": ("crps(GEV(xi, 0, 1), y)", "y,xi"),
    "logs_normal": ("-log_score(Normal(m, s), y)", "y,m,s"),
    "log_score": ("-log_score([1 - q, q], y)", "y,q"),
    "spatial.distance.jensenshannon": ("sqrt(jensen_shannon(p, q))", "p,q"),
    "crps_tnormal": ("crps(Truncated(Normal(m, s), a, b), y)", "y,m,s,a,b"),
    "crps_quadrature": ("crps(Normal(m, s), y)", "y,m,s"),
    "crps_ensemble": ("fair_crps(xs, y)", "y,xs"),
}
PEER_FAULTS = [
    row for row in table("peer-faults.tsv") if "pwm" not in row["call"] and "cdf" not in row["call"]
]


@pytest.mark.parametrize("row", PEER_FAULTS, ids=lambda row: row["call"])
def test_inputs_on_which_released_libraries_are_wrong(row):
    name, _, rest = row["call"].partition("(")
    expr, args = PEER_CALLS[name]
    call = ast.parse(f"f({rest.replace(' inf', ' 1e999')}", mode="eval").body
    given = [ast.literal_eval(arg) for arg in [*call.args, *(keyword.value for keyword in call.keywords)]]
    got = vectorize(expr, args=args)(*given[: args.count(",") + 1])
    assert_allclose(got, float(row["right (for the binary inputs)"]), rtol=1e-11)


@pytest.mark.parametrize("row", table("values.tsv"), ids=lambda row: row["expression"])
def test_hard_values(row):
    assert_allclose(vectorize(row["expression"])(), float(row["value"]), rtol=1e-11)


def test_sympy_objects_and_names():
    y, mu = sp.symbols("y mu")
    function = vectorize(crps(Normal(mu, 2), y))
    assert function.args == ("y", "mu")
    assert (
        function(1, 3)
        == function(mu=3, y=1)
        == vectorize("crps(Normal(lambda, 2), y)", args="y lambda")(1, 3)
    )
    with pytest.raises(TypeError, match=r"\(y, mu\)"):
        function(1, sigma=2)


def test_a_formula_that_the_user_derived_keeps_its_digits():
    x = np.array([1e-20, 1e-9, 0.5, 700])
    assert_allclose(vectorize("(exp(x) - 1 - x)/x**2")(x[:2]), [0.5, 0.5 + 1e-9 / 6], rtol=1e-11)
    assert_allclose(vectorize("gamma(x + 200)/gamma(x + 199)")(x), x + 199, rtol=1e-11)
    assert_allclose(vectorize("sqrt(x**2 + 1) - x")([1e8, 1e200]), [5e-9, 5e-201], rtol=1e-11)
    assert_allclose(
        vectorize("x*y/z", args="x,y,z")([1e-200, 1e200], *[[1e-200, 1e200]] * 2), [1e-200, 1e200]
    )


@pytest.mark.parametrize("shape", ["0", "1", "1e-17", "3/2", "2"])
@pytest.mark.parametrize(
    "score", ["crps(GEV({}, 0, 1), y)", "crps(GPD({}, 0, 1), y)", "log_score(GEV({}, 0, 1), y)"]
)
def test_a_literal_parameter_is_the_same_as_an_argument(score, shape):
    y = [-3, 0.3, 5]
    assert_allclose(
        vectorize(score.format(shape))(y), vectorize(score.format("xi"))(y, float(sp.S(shape))), 1e-11
    )


def test_broadcasting_across_blocks():
    rng = np.random.default_rng(0)
    y, mu, sigma = rng.normal(size=(3, 1, 1)), rng.normal(size=(250, 200)).T, rng.uniform(1, 2, 250)
    function = vectorize(*NORMAL)
    whole = function(y, mu, sigma)
    assert whole.shape == (3, 200, 250)
    assert_allclose(
        whole[2, 7], [function(y[2, 0, 0], *pair) for pair in zip(mu[7], sigma, strict=True)], 1e-12
    )
    assert_array_equal(whole, vectorize(*NORMAL, workers=1)(y, mu, sigma))
    assert function(np.zeros((0, 3)), 0, 1).shape == (0, 3)
    assert isinstance(function(0, 0, 1), float)


@pytest.mark.parametrize("members", [1, 2, 3, 10, 60])
def test_ensembles_against_the_sum_over_pairs(members):
    rng = np.random.default_rng(members)
    y, xs = rng.normal(size=(2, 900)).round(1), rng.normal(size=(900, members)).round(1)
    error = abs(xs - y[..., None]).mean(axis=-1)
    spread = abs(xs[:, None] - xs[..., None]).sum(axis=(1, 2)) / 2
    assert_allclose(vectorize("crps(Ensemble(xs), y)")(y, xs), error - spread / members**2, atol=1e-13)
    weighted = vectorize("crps(Ensemble(xs, w), y)", args="y,xs,w")(y, xs, np.full(members, 1 / members))
    assert_allclose(weighted, error - spread / members**2, atol=1e-13)
    if members > 1:
        fair = error - spread / (members * (members - 1))
        assert_allclose(vectorize("fair_crps(xs, y)")(y, xs), fair, atol=1e-13)


def test_a_dry_ensemble_with_one_wet_member():
    xs = np.r_[np.zeros(20_000), 7.0]
    assert_allclose(vectorize("crps(Ensemble(xs), y)")(0, xs), 7 / len(xs) ** 2, rtol=1e-14)
    assert vectorize("fair_crps(xs, y)")(0, xs) == 0


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int64, np.float32, object])
def test_other_types_count_as_the_same_numbers(dtype):
    function = vectorize("crps(Poisson(mean), y)")
    assert_array_equal(
        function(np.array([16, 100], dtype), np.array(120, dtype)), function([16.0, 100.0], 120.0)
    )


def test_integers_beyond_float64():
    assert vectorize("x - y")(2**62, 2**62 + 1) == 1


def test_inputs_are_never_written():
    for expr in ("crps(Ensemble(xs), y)", "y", "2*abs(y) + y", "fair_crps(xs, y)"):
        y, xs = np.array([2.0, -1.0]), np.array([[3.0, 1, 2], [0, -5, 4]])
        y.flags.writeable = xs.flags.writeable = False
        function = vectorize(expr)
        assert not np.shares_memory(function(*(y, xs)[: len(function.args)]), y)


def test_nan_gives_nan_for_that_element_only():
    assert_array_equal(np.isnan(vectorize(*NORMAL)([0, nan, 0], 0, [1, 1, nan])), [False, True, True])
    assert_array_equal(vectorize("log_score(p, y)")([0, 0, nan], [[1, 0], [1, nan], [1, 0]]), [0, nan, nan])
    assert_array_equal(vectorize("when(x > 0, 1)")(np.ma.array([1, 2], mask=[0, 1])), [1, nan])


def test_infinite_bounds_vary_by_element():
    got = vectorize("crps(Truncated(Normal(0, 1), a, b), 1/2)")([-inf, 0, -inf, 0], [inf, inf, 1, 1])
    laws = ["Normal(0, 1)", *(f"Truncated(Normal(0, 1), {ends})" for ends in ("0, oo", "-oo, 1", "0, 1"))]
    assert_allclose(got, [float(value(f"crps({law}, 1/2)").value) for law in laws], rtol=1e-11)


@pytest.mark.parametrize(
    ("expr", "args", "cause"),
    [
        (NORMAL[0], (0, 0, np.r_[np.ones(10**5), -2]), "sigma must be positive, but sigma = -2"),
        (NORMAL[0], (0, inf, 1), "mu = inf"),
        (NORMAL[0], ([1, 2], [1, 2, 3], 1), r"do not broadcast: y \(2,\), mu \(3,\)"),
        (NORMAL[0], ("one", 0, 1), "y must be an array of real numbers"),
        (NORMAL[0], (1j, 0, 1), "y must be an array of real numbers"),
        ("crps(Uniform(a, b), y)", (0, 2, 1), "a must be less than b, but a = 2, b = 1"),
        ("crps(Binomial(n, p), y)", (0, 2.5, 0.5), "n must be an integer"),
        ("crps(Truncated(Gamma(2, 1), a, b), y)", (0, -2, -1), "positive probability"),
        ("crps(Ensemble(xs), y)", (0, 1), "xs must be a vector, on its last axis"),
        ("crps(Ensemble(xs), y)", (0, [1, inf]), "xs .* has an infinite entry"),
        ("fair_crps(xs, y)", (0, [1]), "two members"),
        ("entropy(p)", ([[0.5, 0.5], [0.5, 0.4]],), "sums to 0.9"),
        ("entropy(p)", ([1.5, -0.5],), "negative entry"),
        ("entropy([a, b])", (0.5, 0.4), "must sum to 1, but a = 0.5, b = 0.4"),
        ("brier(p, y)", (-1, [0.5, 0.5]), "y must be an integer from 0"),
        ("kl(p, q)", ([0.5, 0.5], [0.5, 0.25, 0.25]), "one length"),
        ("energy_score(members, y)", ([0, 0, 0], [[1, 2]]), "y must be as long"),
        ("log_score(Independent([Normal(0, 1), Normal(0, 2)]), y)", ([0, 0, 0],), "2 coordinates"),
        ("weighted_crps(Normal(0, 1), y, x - t, x)", (0, 1), "w must not be negative"),
        ("crps(FromCDF(1 - exp(-r*x), x, 0, oo), y)", (1, [1, -1, 2]), "the CDF decreases"),
        ("crps(FromCDF(x + 1/2, x, 0, 1), y)", (1,), "must start at 0"),
        ("log_score(FromPDF(x, x, 0, b), y)", (1, 2), "must integrate to 1"),
        ("log(x)", ([1, -1],), "real only if x > 0, but x = -1"),
    ],
)
def test_invalid_arguments_are_named(expr, args, cause):
    with pytest.raises(InputError, match=cause):
        vectorize(expr)(*args)


@pytest.mark.parametrize(
    ("expr", "options", "cause"),
    [
        (NORMAL[0], {"args": "y,mu"}, "lacks sigma"),
        ("x", {"args": "x,x"}, "different names"),
        ("x", {"workers": 0}, "workers"),
        ("Normal(mu, 1)", {}, "numeric value"),
    ],
)
def test_invalid_requests_are_named(expr, options, cause):
    with pytest.raises(InputError, match=cause):
        vectorize(expr, **options)


def test_given_narrows_the_arguments():
    with pytest.raises(InputError, match="x < 1 must hold, but x = 2"):
        vectorize("x", given="x < 1")([0, 2])


def test_what_cannot_be_told_is_nan_with_a_warning():
    with pytest.warns(RuntimeWarning, match="1 of the elements"):
        got = vectorize("floor(sin(x)**2 + cos(x)**2) + 1")([0, 1])
    assert_array_equal(got, [2, nan])


@pytest.mark.parametrize(
    "expr",
    [
        NORMAL[0],
        "crps(Gamma(sigma, 1), y + 3)",
        "crps(Censored(Normal(mu, sigma), 0, oo), y)",
        "log_score(GPD(1/4, mu, sigma), y)",
        "eps_log_score(Normal(mu, sigma), 20*y, 1/1000)",
        "kl(p, q) + kl_complement(p, q)",
        "total_log_score(p, 1) - rps(q, 1)",
    ],
)
def test_everyday_inputs_need_no_arb(expr, monkeypatch):
    rng = np.random.default_rng(0)
    p, q = rng.multinomial(10, [0.8, 0.1, 0.1], (2, 3000)) / 10
    drawn = dict(
        zip(("y", "mu", "sigma"), [*rng.normal(size=(2, 3000)), rng.uniform(1, 3, 3000)], strict=True)
    )
    function = vectorize(expr)
    monkeypatch.setattr(exact, "element", None)
    assert not np.isnan(function(*({"p": p, "q": q, **drawn}[name] for name in function.args))).any()


def test_memory_does_not_grow_with_the_input():
    function, peaks = vectorize(*NORMAL, workers=1), []
    for rows in (200, 2000):
        y, mu = np.ones((rows, 1), np.float32), np.zeros(1000, int)
        tracemalloc.start()
        result = function(y, mu, 1)
        peaks.append(tracemalloc.get_traced_memory()[1] - result.nbytes)
        tracemalloc.stop()
    assert peaks[1] < 1.1 * peaks[0] < 150 * BLOCK


def test_pickling():
    function = vectorize("crps(GEV(xi, 0, 1), y)", args="xi,y")
    assert pickle.loads(pickle.dumps(function))(1e-10, 0.3) == function(1e-10, 0.3)


def test_calls_from_many_threads():
    function, shapes = vectorize("crps(GEV(xi, 0, 1), y)"), np.geomspace(1e-15, 1, 40)
    with ThreadPoolExecutor(4) as pool:
        for got in pool.map(lambda _: function(0.3, shapes), range(8)):
            assert_array_equal(got, function(0.3, shapes))


def test_xarray_on_dask_arrays():
    xarray = pytest.importorskip("xarray")
    pytest.importorskip("dask")
    rng = np.random.default_rng(0)
    y = xarray.DataArray(rng.normal(size=(6, 4)), dims=("time", "site"))
    xs = xarray.DataArray(rng.normal(size=(5, 6)), dims=("member", "time"))
    function = vectorize("crps(Ensemble(xs), y)")
    lazy = xarray.apply_ufunc(
        function,
        y.chunk(time=2),
        xs.chunk(time=2),
        input_core_dims=[[], ["member"]],
        dask="parallelized",
        output_dtypes=[float],
    )
    assert lazy.chunks is not None
    assert_allclose(lazy.compute(), function(y.values, xs.values.T[:, None]), rtol=1e-13)


def test_the_largest_entry_and_its_first_position():
    pmvs = [[0.25, 0.375, 0.375], [0.5, 0.25, 0.25]]
    assert vectorize("max(p)")(pmvs).tolist() == [0.375, 0.5]
    assert vectorize("argmax(p)")(pmvs).tolist() == [1, 0]
    assert vectorize("when(min(p) < max(p) - 0.2, 1, 0)")(pmvs).tolist() == [0, 1]
