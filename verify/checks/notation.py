"""Statements in plain text that reads like mathematics."""

from collections import Counter
from collections.abc import Iterable
from itertools import count, product
from typing import Any

import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from numeric.precise import variables_of
from theorems import vocabulary as v
from theorems.vocabulary.core import Aggregate
from theorems.vocabulary.logic import Quantifier
from theorems.vocabulary.node import Node

LONG = 45  # a sum or integral of this many characters gets a name if it recurs


class Notation(StrPrinter):
    """Call it on an expression. `names` are the abbreviations in use."""

    printmethod = "_no_method"  # the words' own text is for the parser

    def __init__(self, names: dict[sp.Basic, str] | None = None) -> None:
        super().__init__()
        self.names = names or {}

    def __call__(self, expr: sp.Basic) -> str:
        return self._print(expr).replace("**", "^")

    def spelled_out(self, expr: sp.Basic) -> str:
        """What an abbreviation stands for."""
        return Notation({part: name for part, name in self.names.items() if part != expr})(expr)

    def _print(self, expr: Any, **settings: Any) -> str:
        if isinstance(expr, Node) and expr in self.names:
            return self.names[expr]
        return super()._print(expr, **settings)

    def _clause(self, condition: sp.Basic) -> str:
        compound = isinstance(condition, sp.And | sp.Or | sp.Implies | sp.Equivalent | Quantifier | v.exists)
        return f"({self._print(condition)})" if compound else self._print(condition)

    def _print_Node(self, node: Node) -> str:
        return node._sympystr(self)

    def _print_Dummy(self, x: sp.Dummy) -> str:
        return x.name

    def _print_Exp1(self, _: sp.Basic) -> str:
        return "exp(1)"

    def _print_Abs(self, expr: sp.Abs) -> str:
        return f"|{self._print(expr.args[0])}|"

    def _print_Tuple(self, items: sp.Tuple) -> str:
        return f"[{', '.join(map(self._print, items))}]"

    def _print_Lambda(self, f: sp.Lambda) -> str:
        arguments = ", ".join(map(self._print, f.variables))
        return f"{arguments if len(f.variables) == 1 else f'({arguments})'} -> {self._print(f.expr)}"

    def _print_Relational(self, relation: Any) -> str:
        sign = "=" if relation.rel_op == "==" else relation.rel_op
        return f"{self._print(relation.lhs)} {sign} {self._print(relation.rhs)}"

    def _print_And(self, expr: sp.And) -> str:
        return " and ".join(map(self._clause, expr.args))

    def _print_Or(self, expr: sp.Or) -> str:
        return " or ".join(map(self._clause, expr.args))

    def _print_Equivalent(self, expr: sp.Equivalent) -> str:
        return " if and only if ".join(map(self._clause, expr.args))

    def _print_Implies(self, expr: sp.Implies) -> str:
        premise, conclusion = expr.args
        return f"if {self._print(premise)}, then {self._print(conclusion)}"

    def _print_Not(self, expr: sp.Not) -> str:
        inner = expr.args[0]
        return self._print_same(inner, "!=") if isinstance(inner, v.same) else f"not ({self._print(inner)})"

    def _print_same(self, expr: Any, sign: str = "=") -> str:
        return f"{self._print(expr.first)} {sign} {self._print(expr.second)}"

    def _print_Predicate(self, expr: Node) -> str:
        text = expr._sympystr(self)
        return text[1:-1] if text.startswith("(") else text

    def _print_Quantifier(self, expr: Any) -> str:
        body, *rest = map(self._print, expr.args)
        return f"{expr.wording.format(*rest).replace(' from -oo to oo', '')}: {body}"

    def _print_Piecewise(self, expr: sp.Piecewise) -> str:
        (first, condition), *rest = expr.args
        if first == 1 and rest == [(0, True)]:
            return f"1{{{self._print(condition)}}}"
        cases = (self._print(x) + ("" if c == sp.true else f" if {self._print(c)}") for x, c in expr.args)
        return f"({', else '.join(cases)})"

    def _print_weigh(self, expr: Any) -> str:
        return "*".join(self.parenthesize(x, PRECEDENCE["Mul"], True) for x in expr.args)

    def parenthesize(self, item: Any, level: int, strict: bool = False) -> str:
        """A `weigh` is a product, though sympy takes it for an atom."""
        if isinstance(item, v.weigh):
            return f"({self._print(item)})"
        return super().parenthesize(item, level, strict)

    def _print_expected(self, expr: Any) -> str:
        body, y, law = map(self._print, expr.args)
        if isinstance(expr.body, sp.Piecewise) and body.startswith("1{"):
            return f"Pr[{body[2:-1]}; {y} ~ {law}]"
        return f"E[{body}; {y} ~ {law}]"

    def _print_integral(self, expr: Any) -> str:
        body, x, lo, hi = map(self._print, expr.args)
        ends = "" if (lo, hi) == ("-oo", "oo") else f" from {lo} to {hi}"
        return f"integral[{f'({body})' if expr.body.is_Add else body} d{x}{ends}]"

    def _print_summed(self, expr: Any) -> str:
        body, i, lo, hi = map(self._print, expr.args)
        whole = expr.lo == 0 and isinstance(expr.hi + 1, v.size)
        return f"sum_{i}[{body}]" if whole else f"sum[{body}; {i} from {lo} to {hi}]"

    def _print_derivative(self, expr: Any) -> str:
        body, x, point = map(self._print, expr.args)
        return f"d/d{x}[{body}{'' if x == point else f' at {x} = {point}'}]"

    def _print_limit(self, expr: Any) -> str:
        body, x, point, _ = map(self._print, expr.args)
        side = "" if expr.point.is_infinite else "+" if expr.side == 1 else "-"
        return f"lim[{body}; {x} -> {point}{side}]"


def abbreviating(formulas: Iterable[sp.Basic], variables: Iterable[Any]) -> Notation:
    """A notation that names the long sums and integrals which recur in the formulas."""
    plain, counts, given = Notation(), Counter[sp.Basic](), set(variables)

    def visit(part: sp.Basic) -> None:
        if isinstance(part, Aggregate):
            counts[part] += 1
        if counts.get(part, 1) == 1:
            for arg in part.args:
                visit(arg)

    whole = sp.Tuple(*formulas)
    visit(whole)
    taken = {str(x) for x in variables_of(whole)} | {x.name for x in whole.atoms(sp.Symbol)}
    letters = ("".join(name) for n in count(1) for name in product("ABCGJKLMRTUVW", repeat=n))
    free = (letter for letter in letters if letter not in taken)
    names = {}
    for part, uses in counts.items():
        if uses > 1 and len(plain(part)) >= LONG:
            own = sorted(plain(x) for x in variables_of(part) - given)
            names[part] = next(free) + (f"({', '.join(own)})" if own else "")
    return Notation(names)
