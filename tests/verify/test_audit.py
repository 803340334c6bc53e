"""The audit finds the known faults of released libraries, and accuses them of nothing else."""

import csv
import json
import math
import re
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import metadata
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from click.testing import CliRunner

import verify
from numeric.balls import compile_ball
from numeric.precise import number
from theorems.errors import InputError
from theorems.parser import read
from theorems.vocabulary.node import exact, substitute
from theorems.vocabulary.scores import OverThresholds
from verify.audits import mappings
from verify.certifier.calls import Arguments
from verify.certifier.reference import Reference
from verify.certifier.scalars import each
from verify.certifier.settings import Settings
from verify.certifier.space import Space
from verify.cli import main

AUDITED = {
    "scoringrules": "0.12.0",
    "properscoring": "0.1",
    "scores": "2.7.0",
    "scipy": "1.18.1",
    "scikit-learn": "1.10.0",
}
with (Path(__file__).parents[1] / "cases" / "peer-faults.tsv").open() as file:
    ROWS = {row["call"]: row["library"].split()[0] for row in csv.DictReader(file, delimiter="\t")}
INFINITE = (math.inf, -math.inf)
INEXPRESSIBLE = ("crps_ensemble(0.0, [0.0, 1.0], estimator='pwm'", "crps_cdf(")


def cause(kinds, holds, name=None, range="default"):
    return kinds.split(), holds, name, range


# For the start of each row's call: the kinds of finding, and the arguments, that show the same cause.
CAUSES = {
    "weighted_interval_score(": cause("value", lambda y, median, *_: abs(y - median) != median),
    "crps_hypergeometric(": cause("value", lambda y, m, n, k: min(m, k) > n),
    "crps_poisson(16": cause("integer", lambda y, mean: mean**y >= 2**63),
    "crps_csg0(": cause("value", lambda y, *_: y < 0),
    "logs_poisson(": cause("integer", lambda y, mean: mean**y >= 2**63),
    "crps_clogistic(": cause("nan", lambda y, mu, s, a, b: math.isinf(a) != math.isinf(b)),
    "crps_gtct(": cause("nan", lambda y, df, mu, s, a, b, *_: mu in (a, b)),
    "crps_beta(1.5": cause("nan", lambda y, a, b, lo, hi: not lo <= y <= hi),
    "crps_poisson(145": cause("infinite nan", lambda y, mean: y * math.log(mean) > 709 and mean < 350),
    "crps_beta(0.5": cause("nan", lambda y, a, b, lo, hi: lo <= y <= hi and min(a, b) > 100),
    "crps_gev(40": cause("infinite", lambda y, xi, mu, s: xi == 0 and (y - mu) / s > 30),
    "logs_normal(": cause("infinite", lambda y, mu, s: abs(y - mu) / s > 38),
    "log_score(": cause("infinite", lambda y, q: y == 1 and 0 < q < 1e-15, range="extreme"),
    "spatial.distance.jensenshannon([0.1": cause("nan", lambda p, q: math.dist(p, q) < 1e-7, "jensenshannon"),
    "spatial.distance.jensenshannon([0.0": cause(
        "infinite",
        lambda p, q: any(a + b == 5e-324 for a, b in zip(p, q, strict=True)),
        "jensenshannon",
        "extreme",
    ),
    "crps_tnormal(0.1": cause("value", lambda y, mu, s, a, b: (a - mu) / s > 3 and (b - a) / s > 1),
    "crps_tnormal(1.0": cause("value", lambda y, mu, s, a, b: (b - a) / s < 1e-2),
    "crps_gev(0.3, 1e-10": cause("value", lambda y, xi, *_: 0 < abs(xi) < 1e-5),
    "crps_gev(0.3, 1e-17": cause("value", lambda y, xi, *_: 0 < abs(xi) < 1e-9, range="extreme"),
    "crps_quadrature(": cause("value", lambda y, mu, s: abs(y - mu) / s > 30),
    "crps_ensemble(0.0, [-1.0": cause(
        "value",
        lambda y, xs: max(map(abs, xs)) > 1e5 * max(1e-9, sorted(map(abs, xs))[-2]),
        "crps_ensemble(fair)",
    ),
}


def require(library):
    pytest.importorskip(mappings(library)[0])
    if metadata.version(library) != AUDITED[library]:
        pytest.skip(f"these results are those of {library} {AUDITED[library]}")


@cache
def audited(library, *only, range="default"):
    require(library)
    return {one.name: one for one in verify.audit(library, only=only, range=range).functions}


def second_opinion(expr, values):
    """A CRPS by quadrature of its definition; any other score by the mpmath evaluator, not by Arb."""
    if expr.has(OverThresholds):
        ball = compile_ball(expr, list(values), definition=True).enclose(list(values.values()), 50)
        return mpmath.mpf(ball.mid().str(20, radius=False))
    exactly = {
        x: exact(each(lambda v: sp.Rational(*ratio(v)), value))
        for x, value in values.items()
        if value not in INFINITE
    }
    bounds = {x: exact(value) for x, value in values.items() if value in INFINITE}
    found = (number(substitute(expr, bounds), exactly, digits=digits) for digits in (60, 400))
    return next((value for value in found if value is not None), math.nan)


def ratio(x):
    return x.as_integer_ratio() if isinstance(x, float) else (int(x.numerator), int(x.denominator))


def nested(arg):
    return tuple(map(nested, arg)) if isinstance(arg, list) else arg


def variables(certificate, finding):
    """Each variable's value in a finding, with pmvs normalised."""
    space = Space(read(certificate.expr), Settings())
    values = {}
    for label, arg in zip(certificate.args, finding.args, strict=True):
        values |= zip(re.findall(r"\w+", label), arg if label[0] == "[" else [nested(arg)], strict=True)
    return dict(zip(space.symbols, space.exact([values[x.name] for x in space.symbols]), strict=True))


def test_every_expressible_row_has_its_cause():
    unexplained = [call for call in ROWS if not call.startswith((*CAUSES, *INEXPRESSIBLE))]
    assert (len(ROWS), len(CAUSES), unexplained) == (23, 21, [])


@pytest.mark.slow
@pytest.mark.parametrize("start", CAUSES)
def test_the_audit_finds_a_fault_of_the_same_cause(start):
    library = next(library for call, library in ROWS.items() if call.startswith(start))
    kinds, holds, name, range = CAUSES[start]
    name = name or start.partition("(")[0]
    certificate = audited(library, name, range=range)[name]
    assert any(f.kind in kinds and holds(*f.args) for f in certificate.findings), certificate


@pytest.mark.slow
@pytest.mark.parametrize("library", AUDITED)
def test_the_findings_hold_a_second_way(library):
    certificates = audited(library).values()
    assert "undecided" not in {certificate.verdict for certificate in certificates}
    findings = [(c, f) for c in certificates for f in c.findings if isinstance(f.expected, mpmath.mpf)]
    opinions = [(f, float(second_opinion(c.expr, variables(c, f)))) for c, f in findings]
    told = [(finding, second) for finding, second in opinions if not math.isnan(second)]
    assert len(told) >= 0.9 * len(opinions)
    for finding, second in told:
        assert second == pytest.approx(float(finding.expected), rel=1e-13, abs=1e-300), finding


@pytest.mark.parametrize("cases", [500, pytest.param(None, marks=pytest.mark.slow)])
@pytest.mark.parametrize(
    ("library", "names"),
    [
        (
            "scoringrules",
            ["crps_normal", "crps_laplace", "crps_exponential", "quantile_score", "crps_uniform"],
        ),
        ("properscoring", ["crps_gaussian"]),
    ],
)
def test_no_false_alarm(library, names, cases):
    require(library)
    result = verify.audit(library, only=names, cases=cases)
    assert [function.verdict for function in result.functions] == ["pass"] * len(names), result


def test_an_ill_conditioned_input_is_no_fault():
    scoringrules = pytest.importorskip("scoringrules")
    (uniform,) = (one for one in mappings("scoringrules")[1] if one.name == "crps_uniform")
    values = {"y": 1.0, "lower": 0.0, "upper": 1.0, "lmass": 0.0, "umass": 0.999999}
    reference = Reference(Space(read(uniform.expr), Settings()))
    case = tuple(values[symbol.name] for symbol in reference.space.symbols)
    got = float(scoringrules.crps_uniform(*values.values()))
    assert abs(got / float(reference.value(case)) - 1) > 1e-6
    assert reference.scaled_error(case, got) <= 1


@pytest.mark.parametrize("library", AUDITED)
def test_each_mapping_is_well_formed(library):
    for one in mappings(library)[1]:
        problem = read(one.expr, one.options.get("given", ()))
        if "args" in one.options:
            assert set(Arguments(one.options["args"], Space(problem, Settings())).used) == set(
                map(str, problem.expr.free_symbols)
            )


def test_every_closed_form_of_scoringrules_is_mapped():
    scoringrules = pytest.importorskip("scoringrules")
    closed = {n for n in scoringrules.__all__ if re.match("(crps|logs)_(?!ensemble|quantile)", n)}
    assert len(closed) >= 55
    assert closed <= {one.name for one in mappings("scoringrules")[1]}


def test_the_command_takes_a_file_of_mappings(tmp_path):
    path = tmp_path / "math.toml"
    path.write_text('package = "math"\n[erf]\nexpr = "erf(x)"\n[fabs]\nexpr = "x"\n')
    result = CliRunner().invoke(main, ["audit", str(path), "--cases", "100", "--json"])
    functions = json.loads(result.stdout)["functions"]
    assert result.exit_code == 1
    assert [(f["name"], f["verdict"], bool(f["findings"])) for f in functions] == [
        ("erf", "pass", False),
        ("fabs", "fail", True),
    ]


def test_bad_input():
    with pytest.raises(InputError, match=r"choose from .*scoringrules"):
        verify.audit("numpy")
    with pytest.raises(InputError, match="no function of scipy matches crps"):
        verify.audit("scipy", only="crps")


def test_any_executor_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    options = {"only": ["entr", "jensenshannon"], "cases": 200}
    with ThreadPoolExecutor(2) as threads:
        expected = verify.audit("scipy", executor=threads, **options)
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 1, "threads_per_worker": 1}
    with distributed.LocalCluster(**local) as cluster, distributed.Client(cluster) as client:
        result = verify.audit("scipy", executor=client.get_executor(), **options)
    assert [function.verdict for function in result.functions] == ["fail", "pass"]
    assert list(map(str, result.functions)) == list(map(str, expected.functions))


@pytest.mark.parametrize("line", ["args = 3", 'tolerance = "1e-3"', 'kwargs = "a=1"', 'scalar = ["x"]'])
def test_a_mapping_of_the_wrong_type_shows_the_right_one(tmp_path, line):
    (tmp_path / "a.toml").write_text(f'package = "math"\n[fabs]\nexpr = "abs(x)"\n{line}')
    with pytest.raises(InputError, match=f"as in {line.split()[0]} = "):
        mappings(tmp_path / "a.toml")


def test_a_library_in_the_working_folder_with_mappings_saved_on_windows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own_scores.py").write_text("def f(x): return x")
    Path("own.TOML").write_text('package = "own_scores"\n[f]\nexpr = "x"\nscalar = "all"', "utf-8-sig")
    assert verify.audit("own.TOML", cases=20).verdict == "pass"
