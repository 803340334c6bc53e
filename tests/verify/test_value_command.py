import json

from click.testing import CliRunner

from verify.cli import main


def run(*args):
    return CliRunner().invoke(main, ["value", *args])


def test_json():
    result = run("-log_score(Uniform(0, 2), 1)", "--digits", "12", "--json")
    fields = json.loads(result.stdout)
    assert (result.exit_code, fields["value"], fields["rigorous"]) == (0, "0.693147180560", True)
    assert 0 < float(fields["radius"]) < 1e-12


def test_divergence_is_an_answer():
    result = run("crps(Pareto(0.5, 1), 2)", "--definition")
    assert (result.exit_code, result.stdout) == (0, "inf\n(exact, rigorous, a loss)\n")


def test_cannot_tell():
    result = run("expected(y, y, StudentT(1, 0, 1))", "--json")
    assert (result.exit_code, json.loads(result.stdout)["value"]) == (3, None)


def test_bad_input():
    result = run("crps(Normal(0, sigma), 1)", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "free variable sigma" in result.stderr
