"""The vocabulary in LaTeX, for notebooks and the report."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import permutations
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter, greek_letters_set
from sympy.printing.precedence import PRECEDENCE

from theorems.vocabulary.core import derivative, integral, limit, size, summed, weigh
from theorems.vocabulary.logic import Quantifier, exists, same
from theorems.vocabulary.node import Node, substitute

# A word that is not listed prints as its name. #n is the nth argument, and (( )) are brackets that grow.
NOTATION = {
    "Arbitrary": "#1",
    "size": r"N_{#1}",
    "entry": "{#1}_{#2}",
    "coordinate": "{#1}_{#2}",
    "dot": r"((#1 \cdot #2))",
    "cdf": r"F_{#1}((#2))",
    "sf": r"\bar{F}_{#1}((#2))",
    "pdf": r"f_{#1}((#2))",
    "mass": r"m_{#1}((#2))",
    "box_mass": r"\operatorname{mass}_{#1}((#2; #3))",
    "distance": r"\operatorname{dist}_{\infty}((#1, #2))",
    "total_variation": r"\operatorname{TV}((#1))",
    "log_score": r"S_{\mathrm{log}}((#1, #2))",
    "complementary_log_score": r"S_{\mathrm{comp}}((#1, #2))",
    "total_log_score": r"S_{\mathrm{total}}((#1, #2))",
    "eps_log_score": r"L_{#3}((#1, #2))",
    "jittered_log_score": r"\bar{L}_{#3}((#1, #2))",
    "brier": r"\operatorname{Brier}((#1, #2))",
    "rps": r"\operatorname{RPS}((#1, #2))",
    "crps": r"\operatorname{CRPS}((#1, #2))",
    "power_crps": r"\operatorname{CRPS}_{#3}((#1, #2))",
    "weighted_crps": r"\operatorname{CRPS}((#1, #2#w))",
    "ad_score": r"\operatorname{AD}_{#3}((#1, #2#w))",
    "proper_ad_score": r"\operatorname{AD}^{*}((#1, #2#w))",
    "entropy": "H((#1))",
    "extropy": "J((#1))",
    "cross_entropy": r"\operatorname{CH}((#1, #2))",
    "cross_extropy": r"\operatorname{CJ}((#1, #2))",
    "kl": r"\operatorname{KL}((#1, #2))",
    "kl_complement": r"\operatorname{KL}^{c}((#1, #2))",
    "delta": r"\Delta((#1, #2))",
    "delta_complement": r"\Delta^{c}((#1, #2))",
    "jensen_shannon": r"\operatorname{JS}((#1, #2))",
    "Smoothed": r"{#1 * U_{#2}}",
    "Box": r"\operatorname{Box}((#2 \mapsto #1, #3))",
    "SampleMean": r"\operatorname{SampleMean}((#2 \mapsto #1, #3, #4))",
    "FromCDF": r"\operatorname{FromCDF}((#2 \mapsto #1, #3, #4))",
    "FromPDF": r"\operatorname{FromPDF}((#2 \mapsto #1, #3, #4))",
    "same": "#1 = #2",
    "finite": r"#1 \text{ is finite}",
    "converges": r"#1 \to #3 \text{ as } #2 \to \infty",
    "first_order": r"#1 = O((#2)) \text{ as } #2 \to 0",
    "smooth": r"#1 \text{ is smooth near } #2 = #3",
    "forall": r"\text{for all } #2 \text{: } #1",
    "every": r"\text{for each } #2 = #3, \ldots, #4 \text{: } #1",
    "almost_everywhere": r"\text{for almost all } #2 \in ((#3, #4)) \text{: } #1",
    "almost_surely": r"\text{for almost all } #2 \sim #3 \text{: } #1",
    "exists": r"\text{for some } #2 \in \left[#3, #4\right] \text{: } #1",
}
_GREEK = greek_letters_set - {"lamda", "omicron"} | {"lambda", "Gamma", "Delta", "Theta", "Sigma", "Omega"}
_OPEN_ENDED = summed | limit | derivative  # what follows one of these would seem to belong to it


class Latex(LatexPrinter):
    r"""Call it on an expression. `names` gives the LaTeX of any abbreviations.

    >>> from theorems import parse
    >>> print(Latex()(parse("sum(p[i]**2) <= eps")))
    \sum_{i} {p}_{i}^{2} \leq \varepsilon
    """

    def __init__(self, settings: Any = None, names: Mapping[sp.Basic, str] | None = None) -> None:
        super().__init__({key: x for key, x in (settings or {}).items() if key in self._default_settings})
        self.names, self.confusable = names or {}, set[str]()

    def __call__(self, expr: sp.Basic) -> str:
        self.confusable = _confusable(expr)
        return self._print(expr)

    def enclosed(self, node: Node) -> str:
        """For a printer that does not know how tightly the word binds."""
        return self._bracketed(node, isinstance(node, _OPEN_ENDED | weigh | integral | Quantifier | exists))

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, Node):
            # Not by sympy's own dispatch, which would take Predicate and Complement for its own.
            method = getattr(self, f"_word_{type(expr).__name__}", self._word)
            return self.names.get(expr) or method(self._unshadowed(expr))
        return super()._print(expr, **settings)

    def _unshadowed(self, node: Node) -> Node:
        """A bound variable that looks like a free one gets a prime."""
        if (at := node.binding) is None:
            return node
        body, variable = node.args[at - 1 : at + 1]
        taken, name = {x.name for x in body.free_symbols - {variable}}, variable.name
        if name not in taken:
            return node
        while name in taken:
            name += "'"
        primed = sp.Symbol(name)
        return node.func(
            *node.args[: at - 1], substitute(body, {variable: primed}), primed, *node.args[at + 1 :]
        )

    def _bracketed(self, expr: sp.Basic, needed: bool) -> str:
        return (
            rf"\left({self._print(expr)}\right)" if needed and expr not in self.names else self._print(expr)
        )

    def _argument(self, expr: sp.Basic) -> str:
        """A lone fraction stays on the line."""
        return str(expr) if expr.is_Rational else self._print(expr)

    def _operand(self, expr: sp.Expr) -> str:
        return self._bracketed(expr, expr.is_Add or expr.could_extract_minus_sign())

    def _needs_mul_brackets(self, expr: sp.Expr, first: bool = False, last: bool = False) -> bool:
        if isinstance(expr, Node):
            ending = expr.value if isinstance(expr, weigh) else expr
            return not last and expr not in self.names and isinstance(ending, _OPEN_ENDED)
        return not expr.is_Piecewise and super()._needs_mul_brackets(expr, first, last)

    def parenthesize(self, item: Any, level: int, is_neg: bool = False, strict: bool = False) -> str:
        if isinstance(item, _OPEN_ENDED | weigh | integral):
            return self._bracketed(item, level >= PRECEDENCE["Mul"])
        return super().parenthesize(item, level, is_neg, strict)

    def parenthesize_super(self, s: str) -> str:
        return s if s.endswith((r"\right)", r"\right]")) else super().parenthesize_super(s)

    def _as_ordered_terms(self, expr: sp.Expr, order: Any = None) -> list[sp.Expr]:
        return sorted(super()._as_ordered_terms(expr, order), key=lambda t: t.could_extract_minus_sign())

    def _print_Symbol(self, x: sp.Symbol, style: str = "plain") -> str:
        spell = _as_typed if x.name in self.confusable else name_in_latex
        return self._settings["symbol_names"].get(x) or spell(x.name)

    _print_Dummy = _print_Symbol

    def _print_Tuple(self, items: sp.Tuple) -> str:
        return rf"\left({', '.join(map(self._argument, items))}\right)"

    def _print_Lambda(self, f: sp.Lambda) -> str:
        arguments = f.variables[0] if len(f.variables) == 1 else sp.Tuple(*f.variables)
        return rf"\left({self._print(arguments)} \mapsto {self._print(f.expr)}\right)"

    def _print_Piecewise(self, expr: sp.Piecewise, exp: str | None = None) -> str:
        if (event := _event(expr)) is not None:
            text = rf"\mathbf{{1}}\left\{{{self._print(event)}\right\}}"
        else:
            text = super()._print_Piecewise(expr).replace(r"\text{for}\:", r"\text{if }")
        return text if exp is None else rf"\left({text}\right)^{{{exp}}}"

    def _print_beta(self, expr: sp.Function, exp: str | None = None) -> str:
        """sympy leaves the beta function's arguments as plain text, and reads gamma_p as a Greek letter."""
        name = {"beta": "B", "gamma_p": "P", "gamma_q": "Q", "beta_i": "I"}[type(expr).__name__]
        text = rf"\operatorname{{{name}}}{self._print(sp.Tuple(*expr.args))}"
        return text if exp is None else f"{text}^{{{exp}}}"

    _print_gamma_p = _print_gamma_q = _print_beta_i = _print_beta

    def _clause(self, condition: sp.Basic) -> str:
        compound = sp.And | sp.Or | sp.Implies | sp.Equivalent | Quantifier | exists
        return self._bracketed(condition, isinstance(condition, compound))

    def _joined(self, word: str, clauses: Iterable[str]) -> str:
        return rf" \text{{ {word} }} ".join(clauses)

    def _print_And(self, expr: sp.And) -> str:
        """Two bounds on one term read as a chain."""
        if len(expr.args) == 2 and all(isinstance(c, sp.Ge | sp.Gt | sp.Le | sp.Lt) for c in expr.args):
            for low, high in permutations(expr.args):
                if low.gts == high.lts and not low.gts.is_number:
                    first, second = (r"\leq" if "=" in c.rel_op else "<" for c in (low, high))
                    return f"{self(low.lts)} {first} {self(low.gts)} {second} {self(high.gts)}"
        return self._joined("and", map(self._clause, expr.args))

    def _print_Or(self, expr: sp.Or) -> str:
        return self._joined("or", map(self._clause, expr.args))

    def _print_Equivalent(self, expr: sp.Equivalent) -> str:
        return self._joined("if and only if", map(self._clause, expr.args))

    def _print_Implies(self, expr: sp.Implies) -> str:
        premise, conclusion = expr.args
        nested = isinstance(premise, sp.Implies | Quantifier | exists)
        return rf"\text{{if }} {self._bracketed(premise, nested)} \text{{, then }} {self._print(conclusion)}"

    def _print_Not(self, expr: sp.Not) -> str:
        if isinstance(inner := expr.args[0], same):
            return rf"{self._print(inner.first)} \neq {self._print(inner.second)}"
        return rf"\text{{not }} {self._bracketed(inner, True)}"

    def _word(self, node: Any) -> str:
        def argument(match: re.Match[str]) -> str:
            if match[1] != "w":
                return self._argument(node.args[int(match[1]) - 1])
            return "" if node.w is None else rf"; {self._print(node.x)} \mapsto {self._print(node.w)}"

        name = type(node).__name__.replace("_", r"\_")
        plain = rf"\operatorname{{{name}}}(({', '.join(f'#{n + 1}' for n in range(len(node.args)))}))"
        form = next((NOTATION[c.__name__] for c in type(node).__mro__ if c.__name__ in NOTATION), plain)
        return re.sub(r"#(\w)", argument, form.replace("((", r"\left(").replace("))", r"\right)"))

    def _word_weigh(self, expr: Any) -> str:
        weight = self._bracketed(expr.weight, True) if isinstance(expr.weight, _OPEN_ENDED) else None
        product = r"\cdot" if self._operand(expr.value)[0].isdigit() else r"\,"
        return f"{weight or self._operand(expr.weight)} {product} {self._operand(expr.value)}"

    def _word_summed(self, expr: Any) -> str:
        _, i, lo, hi = map(self._print, expr.args)
        whole = expr.lo == 0 and isinstance(expr.hi + 1, size)
        return (
            rf"\sum_{{{i}}} " * whole
            + rf"\sum_{{{i} = {lo}}}^{{{hi}}} " * (not whole)
            + self._operand(expr.body)
        )

    def _word_integral(self, expr: Any) -> str:
        _, x, lo, hi = map(self._print, expr.args)
        return rf"\int_{{{lo}}}^{{{hi}}} {self._operand(expr.body)} \, d{x}"

    def _word_expected(self, expr: Any) -> str:
        event = _event(expr.body)
        sign, body = (r"\mathbb{E}", expr.body) if event is None else (r"\mathbb{P}", event)
        return rf"{sign}_{{{self(expr.variable)} \sim {self(expr.law)}}}\left[{self(body)}\right]"

    def _word_derivative(self, expr: Any) -> str:
        _, x, point = map(self._print, expr.args)
        slope = rf"\frac{{d}}{{d{x}}} {self._bracketed(expr.body, not expr.body.is_Function)}"
        return slope if expr.variable == expr.point else rf"\left.{slope}\right|_{{{x} = {point}}}"

    def _word_limit(self, expr: Any) -> str:
        _, x, point, _ = map(self._print, expr.args)
        arrow = r"\to" if expr.point.is_infinite else r"\downarrow" if expr.side == 1 else r"\uparrow"
        return rf"\lim_{{{x} {arrow} {point}}} {self._operand(expr.body)}"


def name_in_latex(name: str) -> str:
    """A variable's name. Final digits, or what follows an underscore, become a subscript."""
    if not (parts := re.fullmatch(r"([^\W\d_]+)_?(\w*)('*)", name)):
        return name if name.startswith("\\") else _as_typed(name)
    stem, index, primes = parts.groups()
    stem = "\\" + stem if stem in _GREEK else r"\varepsilon" if stem == "eps" else stem
    stem = rf"\mathit{{{stem}}}" if len(stem) > 1 and stem.isalpha() else stem
    return stem + primes + (index and f"_{{{index if index.isdigit() else name_in_latex(index)}}}")


def _as_typed(name: str) -> str:
    return r"\text{" + re.sub(r"([#$%&_{}])", r"\\\1", name) + "}"


def _confusable(expr: sp.Basic) -> set[str]:
    """The names that would look like something else in the expression, as x1 does beside x_1."""
    looks = {x.name: name_in_latex(x.name) for x in sp.Tuple(expr).atoms(sp.Symbol)}
    counts = Counter([*looks.values(), *["e"] * sp.Tuple(expr).has(sp.E, sp.exp)])
    return {name for name, look in looks.items() if counts[look] > 1}


def _event(expr: sp.Basic) -> sp.Basic | None:
    """The condition that an indicator indicates."""
    is_indicator = isinstance(expr, sp.Piecewise) and expr.args[0][0] == 1 and expr.args[1:] == ((0, True),)
    return expr.args[0][1] if is_indicator else None
