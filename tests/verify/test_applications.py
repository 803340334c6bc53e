"""The commands `compare` and `simulate`, and their plots."""

import json
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from numeric import pareto_exchange, simulate
from theorems.errors import InputError
from verify.cli import main
from verify.figures import new_figure, save_figure
from verify.plots import plot_comparison, plot_simulation

TABLE = r"""outcome,$\x$_a,$\x$_b,$\x$_c,_q_a,_q_b,_q_c
a,0.5,0.3,0.2,0.2,0.2,0.6
c,0.5,0.3,0.2,0.4,0.6,0
b,,,,0.4,0.6,0
"""
COMMANDS = [("compare", "t.csv"), ("simulate", "--trajectories", "50", "--steps", "5", "--eps", "1")]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "t.csv").write_text(TABLE)
    return tmp_path


def run(*args):
    return CliRunner().invoke(main, args, catch_exceptions=False)


def test_compare_as_json():
    fields = json.loads(run("compare", "t.csv", "--json").stdout)
    assert (fields["rows"], fields["rows_exchanged"]) == (3, 1)
    p, q = fields["forecasters"][r"$\x$"], fields["forecasters"]["_q"]
    assert p["pareto_score"] == pytest.approx(2.72474487139159)
    assert p["total_log_score"] == pytest.approx(np.log(0.5 * 0.7 * 0.8 * 0.5 * 0.7 * 0.2))
    assert (q["total_log_score"], q["zero_probability_rows"]) == ("-inf", 1)


def test_simulate_as_json():
    (radius,) = json.loads(run(*COMMANDS[1], "--timeout", "600", "--seed", "3", "--json").stdout)["radii"]
    assert radius["mean"] == simulate(trajectories=50, steps=5, eps=1, seed=3).radii[0].mean
    assert float(radius["limit"]) == pytest.approx(-1.4906513703)


@pytest.mark.parametrize(
    ("options", "radii"),
    [((), [0.01, 0.1, 1]), (("--eps", "[1/2, 1]"), [0.5, 1]), (("--eps", "2", "--eps", "0,1"), [2, 0, 1])],
)
def test_radii(options, radii):
    done = run("simulate", "--f", "-x[1], x[0]", "--model", "0", "--trajectories", "2", *options, "--json")
    assert [radius["eps"] for radius in json.loads(done.stdout)["radii"]] == radii


@pytest.mark.parametrize("command", COMMANDS)
def test_a_plot_is_written_only_on_request(command, folder):
    assert "--plot" in run(*command).stdout
    assert run(*command, "--plot", "p.png").exit_code == 0
    assert (folder / "p.png").read_bytes().startswith(b"\x89PNG")
    assert {path.name for path in folder.iterdir()} == {"t.csv", "p.png"}


@pytest.mark.parametrize("command", COMMANDS)
def test_without_matplotlib(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    assert run(*command).exit_code == 0
    refused = run(*command, "--plot", "p.png")
    assert refused.exit_code == 2
    assert "scoreproof[plot]" in refused.stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (("compare", "absent.csv"), "cannot read absent.csv"),
        (("compare", "t.csv", "--plot", "t.csv"), "must end in .png"),
        (("simulate", "--plot", "absent/p.png"), "no folder"),
        (("simulate", "--f", "-x +"), "syntax error"),
    ],
)
def test_bad_input(args, message):
    refused = run(*args, "--json")
    assert (refused.exit_code, refused.stdout) == (2, "")
    assert message in refused.stderr


def test_curves_end_at_the_totals():
    result = pareto_exchange("t.csv")
    first = next(iter(result.forecasters.values()))
    ends = [axes.lines[0].get_ydata()[-1] for axes in plot_comparison(result).axes]
    assert ends == pytest.approx([first.pareto_score, first.finite_total_log_score])


def test_each_radius_shows_its_limit():
    result = simulate(trajectories=50, steps=5, eps=[0.5, 1], timeout=600)
    for axes, radius in zip(plot_simulation(result).axes, result.radii, strict=True):
        ends = {line.get_label(): line.get_ydata()[-1] for line in axes.lines}
        assert (ends["mean"], ends["exact limit"]) == (radius.mean, float(radius.limit))


def test_a_failed_save_leaves_nothing(folder):
    (folder / "p.png").mkdir()
    with pytest.raises(InputError, match="cannot write"):
        save_figure(new_figure(), "p.png")
    assert {path.name for path in folder.rglob("*")} == {"t.csv", "p.png"}
