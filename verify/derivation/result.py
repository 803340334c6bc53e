"""What `derive` returns, and how it is shown."""

import builtins
import keyword
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy import Expr
from sympy.logic.boolalg import Boolean
from sympy.printing.str import StrPrinter

from theorems import vocabulary as v
from theorems.claim import Claim, Verdict
from theorems.errors import InputError
from theorems.plans import Integrate
from theorems.vocabulary.node import rebuild, substitute
from theorems.vocabulary.scores import Score

MEANINGS = {
    "proved": "the checker has replayed every step",
    "supported": "it matches the definition numerically in each case, but is not proved",
}


@dataclass(frozen=True, repr=False)
class Derivation:
    """A closed form in sympy's own functions, which holds wherever the conditions do.

    If none was found, `closed_form` is None and `remaining` is the simplest expression left.
    """

    expression: Expr
    closed_form: Expr | None
    conditions: tuple[Boolean, ...]
    verdict: Verdict
    remaining: Expr | None = None
    reason: str = ""  # why there is no closed form, or no proof
    cited: tuple[str, ...] = ()
    claims: tuple[Claim, ...] = field(default=(), compare=False)

    @property
    def steps(self) -> tuple[str, ...]:
        """The derivation, one line for each case and each piece of an integral."""
        return tuple(line for claim in dict.fromkeys(self.claims) for line in _steps(claim))

    @property
    def latex(self) -> str:
        value = self.remaining if self.closed_form is None else self.closed_form
        return sp.latex(self.expression) + ("" if value is None else f" = {sp.latex(value)}")

    def gradient(self, *variables: str | sp.Symbol) -> dict[sp.Symbol, Expr]:
        """The derivative of each branch in these variables, or in all.

        It is `nan` on a branch that is infinite, or that holds at just one value of the variable.
        """
        if self.closed_form is None:
            raise InputError("there is no closed form to differentiate")
        known = {symbol.name: symbol for symbol in sp.ordered(self.expression.free_symbols)}
        if strange := [str(name) for name in variables if str(name) not in known]:
            raise InputError(f"{strange[0]} is not a variable of {self.expression}")
        chosen = [known[str(name)] for name in variables] or known.values()
        return {symbol: _slope(self.closed_form, symbol) for symbol in chosen}

    def __repr__(self) -> str:
        lines = [f"{self.expression}{self._orientation(' (a {})')}"]
        if (value := self.remaining if self.closed_form is None else self.closed_form) is not None:
            lines += display(value)
        if self.conditions:
            lines.append(f"where {', '.join(map(str, self.conditions))}")
        return "\n".join([*lines, self.status])

    def _repr_latex_(self) -> str:
        where = rf"\text{{where }} {', '.join(map(sp.latex, self.conditions))} \\ " if self.conditions else ""
        status = rf"\text{{{self.verdict}{self._orientation('; a {}')}}}"
        return rf"$\displaystyle \begin{{array}}{{l}} \displaystyle {self.latex} \\ {where}{status} \end{{array}}$"

    def _orientation(self, form: str) -> str:
        return form.format(self.expression.orientation) if isinstance(self.expression, Score) else ""

    @property
    def status(self) -> str:
        return f"{self.verdict}: {MEANINGS.get(self.verdict, self.reason)}"


def display(value: Expr) -> list[str]:
    """The right side of an equation, with each branch on a line of its own."""
    if not isinstance(value, sp.Piecewise):
        return [f"  = {value}"]
    return [f"  = {v}    {'otherwise' if holds is sp.true else f'if {holds}'}" for v, holds in value.args]


def _steps(claim: Claim) -> Iterator[str]:
    yield f"{'' if claim.id == 'derived' else claim.id + ': '}{_named(claim.statement.lhs)}"
    for step in claim.steps:
        if not isinstance(step, Integrate):
            yield f"  {step.why}" if step.why else f"  {getattr(step, 'fact', None) or step.result.title}"
            continue
        for condition, plans in step.cases:
            if condition is not sp.true and plans:
                yield f"  Case {_named(condition)}:"
            for plan in plans:
                ends = ["the lower end", *map(_named, plan.cuts), "the upper end"]
                if not plan.antiderivatives:
                    yield "    The integral diverges, by comparison with a power at an end of a piece."
                for lo, hi, primitive in zip(ends, ends[1:], plan.antiderivatives, strict=False):
                    yield f"    From {lo} to {hi}, an antiderivative is {_named(primitive)}"
    yield from display(plain(claim.statement.rhs))


def _named(expr: sp.Basic) -> str:
    return str(readable(expr))


def readable(expr: sp.Basic) -> sp.Basic:
    """The expression with an ordinary name for each dummy variable."""
    taken, names = {symbol.name for symbol in expr.atoms(sp.Symbol) if not symbol.is_Dummy}, {}
    for dummy in sorted(expr.atoms(sp.Dummy), key=lambda dummy: dummy.dummy_index):
        name = next(n for k in range(len(taken) + 1) if (n := dummy.name + str(k or "")) not in taken)
        names[dummy] = sp.Symbol(name)
        taken |= {name} if dummy in expr.free_symbols or len(expr.atoms(v.summed)) > 1 else set()
    return expr.xreplace(names)


def plain(expr: sp.Basic) -> sp.Basic:
    """The expression in sympy's own words, left as it stands at whole orders."""
    if isinstance(expr, v.size):
        return sp.Symbol(f"N_{expr.vector}")
    args = [plain(arg) for arg in expr.args]
    match expr:
        case v.gamma_p() | v.gamma_q():
            incomplete = sp.lowergamma if isinstance(expr, v.gamma_p) else sp.uppergamma
            return incomplete(*args, evaluate=False) / sp.gamma(
                args[0], evaluate=bool(args[0].is_Integer and args[0] < 20)
            )
        case v.beta_i():
            return sp.betainc_regularized(*args[:2], 0, args[2])
        case v.summed() | v.integral():
            return (sp.Sum if isinstance(expr, v.summed) else sp.Integral)(args[0], tuple(args[1:]))
        case v.weigh():
            return (
                sp.Piecewise((0, sp.Eq(args[0], 0)), (args[0] * args[1], True))
                if args[1].has(sp.oo, -sp.oo)
                else args[0] * args[1]
            )
        case v.entry(args=(sp.Tuple(), _)):
            return sp.Piecewise(*((item, sp.Eq(args[1], k)) for k, item in enumerate(args[0])))
        case v.entry():
            return sp.IndexedBase(args[0])[args[1]]
    return rebuild(expr, args)


def _slope(formula: Expr, variable: sp.Symbol) -> Expr:
    def masked(*branches: sp.Tuple) -> Expr:
        def pins(condition: Boolean) -> bool:
            return any(variable in equation.free_symbols for equation in condition.atoms(sp.Eq))

        return sp.Piecewise(
            *(
                (nowhere(real[variable]) if value.is_infinite or pins(holds) else value, holds)
                for value, holds in branches
            )
        )

    nowhere = sp.Function("nowhere")
    real = {symbol: sp.Dummy(real=True) for symbol in formula.free_symbols if symbol.is_Symbol}
    real.setdefault(variable, sp.Dummy(real=True))
    slope = formula.replace(sp.Piecewise, masked).xreplace(real).diff(real[variable])
    slope = slope.replace(lambda part: part.is_Derivative and part.has(nowhere), lambda _: sp.nan)
    slope = slope.replace(nowhere, lambda _: sp.nan).replace(
        lambda part: isinstance(part, sp.Subs | sp.Derivative) and part.has(sp.floor), lambda _: sp.S.Zero
    )
    return substitute(slope, {dummy: symbol for symbol, dummy in real.items()})


class _Portable(StrPrinter):
    def _print_Symbol(self, symbol: sp.Symbol) -> str:
        name = symbol.name
        clashes = (
            hasattr(sp, name) or hasattr(builtins, name) or keyword.iskeyword(name) or not name.isidentifier()
        )
        return f"Symbol({name!r})" if clashes else name

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Indexed(self, item: sp.Indexed) -> str:
        return f"IndexedBase({str(item.base)!r})[{self._print(item.indices[0])}]"


def portable(expr: Any) -> str | None:
    """Text that plain `sympy.sympify` reads back."""
    return None if expr is None else _Portable().doprint(expr)
