import pytest
import sympy as sp

from theorems import entry, expected, integral, parse, summed, weigh
from theorems.vocabulary.latex import Latex

p, i, n, x, y = sp.symbols("p i n x y")


def plain(latex):
    return latex.replace(r"\left", "").replace(r"\right", "").replace(" ", "")


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("crps(Normal(mu, 1/2), y)", r"\operatorname{CRPS}(\operatorname{Normal}(\mu,1/2),y)"),
        ("x1 - x_1", r"\text{x1}-\text{x\_1}"),
        ("e*exp(x)", r"\text{e}e^{x}"),
        ("eps_log_score(Point(x1), y, eps)", r"L_{\varepsilon}(\operatorname{Point}(x_{1}),y)"),
        ("extropy(p) - kl_complement(p, q)", r"J(p)-\operatorname{KL}^{c}(p,q)"),
        ("integral(pi - x, x, 0, oo)", r"\int_{0}^{\infty}(\pi-x)\,dx"),
        ("sum(p[i]**2)**2", r"(\sum_{i}{p}_{i}^{2})^{2}"),
        ("beta(nu, mu)**2 + gamma_q(a, x)", r"\operatorname{B}(\nu,\mu)^{2}+\operatorname{Q}(a,x)"),
        ("0 < u <= 1", r"0<u\leq1"),
        ("local + uniform", r"\mathit{local}+\mathit{uniform}"),
    ],
)
def test_words_print_as_mathematics(text, latex):
    assert plain(Latex()(parse(text))) == latex


@pytest.mark.parametrize("printer", [sp.latex, Latex()])
def test_a_power_takes_in_the_whole_of_a_product_or_a_sum(printer):
    assert plain(printer(weigh(x, y) ** 2)) == r"(x\,y)^{2}"
    assert plain(printer(summed(i, i, 1, n) ** 2)) == r"(\sum_{i=1}^{n}i)^{2}"
    assert plain(printer(summed(i, i, 1, n) * summed(i, i, 2, n))).startswith(r"(\sum_{i=1}^{n}i)")


def test_a_bound_variable_prints_by_its_name_unless_that_is_taken():
    bound = sp.Dummy("x")
    assert plain(Latex()(integral(bound, bound, 0, 1))) == r"\int_{0}^{1}x\,dx"
    assert plain(Latex()(expected(entry(p, bound) ** x, bound, p))) == r"\mathbb{E}_{x'\simp}[{p}_{x'}^{x}]"
