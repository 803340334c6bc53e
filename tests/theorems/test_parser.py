import ast
import operator
from fractions import Fraction
from random import Random

import pytest
import sympy as sp

from theorems import Ensemble, InputError, entry, parse, same, size, summed
from theorems.parser import read
from theorems.parser.functions import NAMES
from theorems.vocabulary.kinds import Kind

x, y, p, q, i, j = sp.symbols("x y p q i j")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-x^2", -(x**2)),
        ("2^-x", 2**-x),
        ("2**3**2", 512),
        ("1e-17 + 0.1", sp.Rational(1, 10**17) + sp.Rational(1, 10)),
        ("1_000.5", sp.Rational(2001, 2)),
        ("x\N{SUPERSCRIPT TWO} \N{MINUS SIGN} \N{GREEK SMALL LETTER PI}", x**2 - sp.pi),
        ("x \N{LESS-THAN OR EQUAL TO} y", x <= y),
        ("lambda + Symbol('beta') + E + N + S + I", sum(sp.symbols("lambda beta E N S I"))),
        ("x if x > 0 else y", sp.Piecewise((x, x > 0), (y, True))),
        ("(x > 0)*2", 2 * sp.Piecewise((1, x > 0), (0, True))),
        ("0 < x < 1 or not y > 0", sp.Or(sp.Lt(0, x, evaluate=False) & (x < 1), y <= 0)),
        ("log(x, 2) + log(0)", sp.log(x) / sp.log(2) - sp.oo),
        ("hyper((1, x), (2,), y)", sp.hyper((1, x), (2,), y)),
        ("sum([x, y, 1])", x + y + 1),
        ("sum(i for i in range(1, 4))", summed(i, i, 1, 3)),
    ],
)
def test_meaning(text, expected):
    assert parse(text) == expected


def test_arithmetic_is_pythons():
    signs = {
        ast.Add: operator.add,
        ast.Sub: operator.sub,
        ast.Mult: operator.mul,
        ast.Div: operator.truediv,
        ast.FloorDiv: operator.floordiv,
        ast.Mod: operator.mod,
        ast.Pow: operator.pow,
    }

    def value(node):
        match node:
            case ast.BinOp():
                return Fraction(signs[type(node.op)](value(node.left), value(node.right)))
            case ast.UnaryOp():
                return -value(node.operand)
        return Fraction(node.value)

    random = Random(0)
    for _ in range(300):
        terms = [random.choice(["2", "3", "-5", "7**2", "-2**-2", "(1 - 4)", "--3"]) for _ in range(4)]
        links = random.choices(["+", "-", "*", "/"], k=2) + random.choices(["+", "*", "//", "%"])
        random.shuffle(links)
        text = terms[0] + "".join(f" {link} {term}" for link, term in zip(links, terms[1:], strict=True))
        assert parse(text) == value(ast.parse(text, mode="eval").body), text


@pytest.mark.parametrize(
    ("text", "message", "place"),
    [
        ("x^2^3 + crsp(x)", "did you mean crps", "crsp"),
        ("\N{GREEK SMALL LETTER LAMDA} \N{MINUS SIGN} lambda   + $", "unexpected", "$"),
        ("x = 1", "write ==", "="),
        ("1 + 2x", "operator is missing", "x"),
        ("x + Normal(0)", "takes 2 arguments, not 1", "Normal"),
        ("x + sqrt(2, 3)", "takes 1 argument, not 2", "sqrt"),
        ("x + log()", "takes 1 or 2 arguments, not 0", "log"),
        ("x + gamma_p(1)", "takes 2 arguments, not 1", "gamma_p"),
        ("x + sqrt(-1)", "not a real number", "sqrt"),
        ("x + log(1 - 2)", "not a real number", "log"),
        ("x + asin(2)", "not a real number", "asin"),
        ("x + gamma(0)", "not a real number", "gamma"),
        ("x + 1/0", "division by zero", "0"),
        ("x + [1, 2]", "not a list", "["),
        ("x + max(2*x)", "takes a list", "max"),
        ("x + sum(p[i]*q[j])", "two indices", "sum"),
        ("x.real", "unexpected", "."),
        ("x + __import__('os')", "unknown function", "__import__"),
    ],
)
def test_an_error_points_at_its_place(text, message, place):
    with pytest.raises(InputError, match=message) as caught:
        parse(text)
    _, shown, pointer = str(caught.value).splitlines()
    assert shown[pointer.index("^") :].startswith(place)


@pytest.mark.parametrize(
    "text",
    [
        "9**9**9**9",
        "1e99999999999",
        "(3*x)**1e9",
        "2**(x + 1e9)",
        "exp(1e9*log(3))",
        "(3**pi)**(1e9/pi)",
        "exp(exp(exp(100)))",
        "sqrt(10**5000 + 1)",
        "*".join(["10**9000"] * 500),
        "(" * 500 + "x" + ")" * 500,
        "-" * 5000 + "x",
        "p" + "[0]" * 5000,
        "x" + "%2" * 100,
        "x" * 1_000_001,
    ],
    ids=lambda text: text[:20],
)
def test_limits(text):
    with pytest.raises(InputError, match=r"limit|more than|at most"):
        read(text)


def test_large_constants_are_not_written_out():
    assert abs(parse("18**0.987654321 * 6**0.1234567").evalf() - 18**0.987654321 * 6**0.1234567) < 1e-12
    assert parse("gamma(1e20)").func == sp.gamma
    assert parse("lowergamma(10**6, x)").func == sp.lowergamma


def test_nothing_is_decided_by_a_numerical_guess():
    assert parse("floor(erf(30))").func == sp.floor
    assert parse("max(erf(30), 1)").func == sp.Max
    assert parse("erf(30) < 1").is_Relational


def test_long_text():
    assert len(parse("+".join(f"x{k}" for k in range(10_000))).args) == 10_000
    assert parse(f"Ensemble({list(range(10_000))})") == Ensemble(list(range(10_000)))


def test_each_sum_binds_its_own_index():
    def over(body, index, vector):
        return summed(body, index, 0, size(vector) - 1)

    p_i, p_j, q_i, q_j = (entry(vector, k) for vector in (p, q) for k in (i, j))
    assert parse("sum(p[j]*sum(q[i]))") == over(p_j * over(q_i, i, q), j, p)
    assert parse("sum(sum(p[i]*q[j]))") == over(over(p_i * q_j, j, q), i, p)
    assert parse("sum(p[i]/sum(q[i]))") == over(p_i / over(q_i, i, q), i, p)
    assert parse("sum(a*y for a in p)").free_symbols == {p, y}


@pytest.mark.parametrize(
    ("text", "condition"),
    [
        ("x/x", "Ne(x, 0)"),
        ("sqrt(x)**2", "x >= 0"),
        ("exp(log(x))", "x > 0"),
        ("0*atanh(x)", "x < 1"),
        ("x/x if x > 0 else 1", "Implies(x > 0, Ne(x, 0))"),
        ("sum(p[i]*log(p[i] - x) - log(p[i] - x)*p[i])", "(-x + p[i] > 0 for each i from 0 to len(p) - 1)"),
    ],
)
def test_a_cancelled_part_keeps_its_condition(text, condition):
    assert condition in map(str, read(text).defined)


def test_a_cancelled_term_keeps_its_domain():
    problem = read("kl(p, q) - kl(p, q) + 0*crps(Normal(0, x), y) >= 0", "p != q")
    assert problem.given == (~same(p, q),)
    assert problem.domain.kinds[q] is Kind.PMV
    assert (x > 0) in problem.domain.conditions


@pytest.mark.parametrize("source", [x == y, sp.sqrt(-1) * x, None, " "])
def test_other_bad_input(source):
    with pytest.raises(InputError):
        read(source)


def test_fuzz():
    random, names = Random(0), sorted(NAMES)
    atoms = "x p p[i] 0 1 -1 0.5 18 199 1e9 1e-30 0.987654321 pi oo True [0.5,0.5] [] Normal(0,1)"
    signs = "+ - * / ** ^ < == and or % // & if"

    def text(depth):
        if not depth or random.random() < 0.15:
            return random.choice(atoms.split())
        if random.random() < 0.5:
            return f"({text(depth - 1)} {random.choice(signs.split())} {text(depth - 1)})"
        return f"{random.choice(names)}({', '.join(text(depth - 1) for _ in range(random.randint(1, 3)))})"

    accepted = 0
    for turn in range(3000):
        source = text(random.randint(1, 3))
        if turn % 5 == 0:
            at = random.randrange(len(source))
            source = source[:at] + random.choice("()[]'=,\0\n\ud800\u00b2\u00bd\u0663") + source[at + 1 :]
        try:
            assert not read(source).expr.has(sp.nan, sp.zoo, sp.I), source
            accepted += 1
        except InputError:
            pass
    assert accepted > 300
