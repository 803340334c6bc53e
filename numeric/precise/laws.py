"""Distributions as values: their functions by the vocabulary's formulas, and expectations under them."""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial, singledispatch
from itertools import pairwise
from typing import Any

import sympy as sp
from flint import fmpq

from numeric.precise import forms
from numeric.precise.calculus import Function, add_up, differentiate, integers, integrate, sweep
from numeric.precise.forms import OPAQUE, Form, is_linear, plus, times
from numeric.precise.plans import Frame, Plan, body_of, plan
from numeric.precise.scalars import INF, NEG_INF, ONE, ZERO, Infinity, Value, is_zero
from numeric.precise.truths import all_of, chosen, compare
from numeric.precise.work import Unknown, work
from theorems import vocabulary as v
from theorems.vocabulary.continuous import Exponentiated
from theorems.vocabulary.discrete import Lattice
from theorems.vocabulary.kinds import Kind
from theorems.vocabulary.node import Law
from theorems.vocabulary.properized import Properized


class Distribution:
    """A law of the vocabulary, with the values of its variables."""

    def __init__(self, node: Any, frame: Frame) -> None:
        self.node, self.frame = node, frame
        self._last: dict[str, tuple[Sequence[Value], Value]] = {}

    def __getitem__(self, part: sp.Basic) -> Value:
        return plan(part)(self.frame)

    @property
    def dimension(self) -> int:
        return int(self[self.node.dimension])

    @property
    def has_density(self) -> bool:
        parts = [self[arg] for _, kind, arg in self.node.slots() if kind in (Kind.LAW, Kind.LAWS)]
        inner = [law for part in parts for law in coordinates(part)]
        return self.node.has_density and (not inner or any(law.has_density for law in inner))

    def between(self, lo: Value, hi: Value) -> Value:
        return self.ask("sf", lo) if hi is INF else plus(self.ask("cdf", hi), -self.ask("cdf", lo))

    def ask(self, query: str, *args: Value) -> Value:
        """`cdf`, `sf`, `pdf` or `mass` at a point, or `box_mass` at a centre and a radius."""
        asked, answer = self._last.get(query, ((), None))
        if not asked or any(a is not b for a, b in zip(asked, args, strict=True)):
            answer = self._answer(query, args)
            self._last[query] = (args, answer)
        return answer

    def _answer(self, query: str, args: Sequence[Value]) -> Value:
        x = args[0]
        if type(x) is Infinity:
            return ONE if query == ("cdf" if x is INF else "sf") else ZERO
        if type(x) is Form and is_linear(x) and (bulk := _bulk(self.node)):
            centre, spread = (part(self.frame) for part in bulk)
            forms.sign(x - centre)  # quadrature looks hardest at the ends of a cell
            x.cell.scale = ONE if forms.varies(spread) else forms.absolute(spread * (ONE / x.plain[1]))
        if isinstance(self.node, Lattice) and query == "cdf":
            lo, hi = (self[end] for end in self.node.support)
            if (below := forms.sign(x - lo) == -1) or forms.sign(x - hi) == 1:
                return ZERO if below else ONE
        names, formula = _formula(self.node, query)
        if formula is None:
            return self._derived(query, *args)
        frame = self.frame
        for name, value in zip(names, args, strict=True):
            frame = frame.bind(name, value)
        return formula(frame)

    def _derived(self, query: str, x: Value, radius: Value = None) -> Value:
        """What the vocabulary has no formula for."""
        if query == "cdf":
            return self.chance(lambda y: compare("<=", y, x))
        if query == "box_mass":
            return self.chance(lambda y: compare("<=", distance(y, x), radius))
        if query == "pdf" and self.dimension == 1:
            return differentiate(partial(self.ask, "cdf"), x)
        if query == "mass" and isinstance(self.node, Properized):
            law, u = self[self.node.law], sp.Symbol("u")
            mapped = body_of(self.node.map(u, self.node.alpha), u)(self.frame)
            top, jump = law.ask("cdf", x), law.ask("mass", x)
            return ZERO if is_zero(jump) else mapped(top) - mapped(top - jump)
        if query == "mass":
            return self.chance(lambda y: compare("==", distance(y, x), ZERO))
        raise Unknown(f"{type(self.node).__name__} has no {query}")

    def total_variation(self) -> Value:
        """Of a piecewise polynomial density, which is cut into monotone pieces."""

        def density(x: Value) -> Value:
            value = self.ask("pdf", x)
            if value is OPAQUE or (
                type(value) is Form and (value.logs or forms.sign(value.slope()) is OPAQUE)
            ):
                raise Unknown("the density is not piecewise polynomial")
            return value

        heights = [
            value.at(end) if forms.depends(value, cell) else value
            for cell, value in sweep(density, NEG_INF, INF)
            for end in (cell.lo, cell.hi)
        ]
        return add_up(forms.absolute(after - before) for before, after in pairwise(heights))

    def expect(self, f: Function) -> Value:
        return _expect(self.node, self, f)

    def chance(self, event: Function) -> Value:
        return self.expect(lambda y: where(event(y), lambda: ONE))


def weighed(weight: Value, value: Callable[[], Value]) -> Value:
    if is_zero(weight):
        return ZERO
    if not forms.varies(weight) and forms.sign(weight) is None:
        work.estimated = True  # the value may not count at all
    return times(weight, value())


def where(truth: Any, value: Callable[[], Value]) -> Value:
    return OPAQUE if truth is OPAQUE else value() if chosen(truth) else ZERO


def coordinates(point: Value, dimension: int = 1) -> tuple[Value, ...]:
    """A number stands for each coordinate."""
    return point if isinstance(point, tuple) else (point,) * dimension


def point_of(parts: Sequence[Value]) -> Value:
    return parts[0] if len(parts) == 1 else tuple(parts)


def offset(point: Value, origin: Value) -> Value:
    n = max(len(coordinates(point)), len(coordinates(origin)))
    return point_of([plus(a, -b) for a, b in zip(coordinates(point, n), coordinates(origin, n), strict=True)])


def distance(first: Value, second: Value) -> Value:
    return largest(*map(forms.absolute, coordinates(offset(first, second))))


def largest(first: Value, *others: Value) -> Value:
    for other in others:
        if type(first) is Infinity or type(other) is Infinity:
            first = other if first is NEG_INF or other is INF else first
        elif (direction := forms.sign(other - first)) in (None, OPAQUE):
            first = (first + other + forms.absolute(other - first)) * fmpq(1, 2)
        elif direction > 0:
            first = other
    return first


def instantiated(law: Any, number: Callable[[sp.Basic], Value]) -> Distribution:
    """A law without variables, as one template of its family, so that formulas are planned once."""
    if law.binding is not None:
        return Distribution(law, Frame({}))
    values: dict[Any, Value] = {}

    def placeholder(kind: Kind, arg: Any) -> Any:
        if isinstance(arg, sp.Tuple) and (kind is Kind.LAWS or isinstance(law, v.Mixture)):
            return tuple(placeholder(kind, item) for item in arg)
        if arg in (sp.oo, -sp.oo) or (kind is Kind.COUNT and not isinstance(law, Lattice)):
            return arg
        shape = (arg.has_atoms, arg.dimension) if isinstance(arg, Law) else ()
        values[name := _name(len(values), *shape)] = number(arg)
        return name

    shape = tuple(placeholder(kind, arg) for _, kind, arg in law.slots())
    return Distribution(_template(law.func, shape), Frame(values))


@cache
def _name(position: int, has_atoms: bool = False, dimension: sp.Expr | None = None) -> sp.Basic:
    label = sp.Dummy(f"part{position}")
    return label if dimension is None else (v.AnyLaw if has_atoms else v.AnyDensity)(label, dimension)


@cache
def _template(family: type, args: tuple[Any, ...]) -> Law:
    return family(*args)


@lru_cache(maxsize=4096)
def _formula(node: Law, query: str) -> tuple[list[sp.Symbol], Plan | None]:
    names = [sp.Dummy("x"), sp.Dummy("radius")][: 2 if query == "box_mass" else 1]
    formula = getattr(node, query)(*names)
    return names, None if formula is None else plan(sp.sympify(formula))


@lru_cache(maxsize=4096)
def _bulk(law: Any) -> tuple[Plan, ...]:
    """About where a smooth law has its mass, and how widely."""
    match law:
        case Exponentiated():
            bulk = sp.exp(law.mu), law.sigma * sp.exp(law.mu)
        case v.Gamma():
            bulk = law.shape / law.rate, sp.sqrt(law.shape) / law.rate
        case v.Exponential():
            bulk = sp.S.Zero, 1 / law.rate
        case v.Weibull() | v.Pareto():
            bulk = law.args[1], law.args[1]
        case v.Beta():
            bulk = law.a / (law.a + law.b), sp.S.One
        case _ if "mu" in law.signature:
            bulk = law.mu, law.args[-1]
        case _:
            return ()
    return tuple(map(plan, bulk))


def _jointly(marginals: Sequence[Callable[[Function], Value]], f: Function, *known: Value) -> Value:
    """Integrate over each coordinate in turn."""
    if len(known) == len(marginals):
        return f(point_of(known))
    return marginals[len(known)](lambda x: _jointly(marginals, f, *known, x))


def _mean_around(centre: Value, radius: Value, f: Function) -> Value:
    return times(integrate(f, plus(centre, -radius), plus(centre, radius)), forms.power(2 * radius, -ONE))


@singledispatch
def _expect(node: Any, law: Distribution, f: Function) -> Value:
    """Against the density. Where the integrand is constant, a smooth law's CDF gives the mass."""
    if node.has_atoms:
        raise Unknown(f"no expectation under {type(node).__name__}")
    lo, hi = (law[end] for end in node.support)

    def weighted(x: Value) -> Value:
        return weighed(law.ask("pdf", x), lambda: f(x))

    if not _bulk(node):
        return _jointly([partial(integrate, lo=lo, hi=hi)] * law.dimension, weighted)
    return add_up(
        weighed(value, partial(law.between, cell.lo, cell.hi))
        if type(value) is not Infinity and not forms.depends(value, cell)
        else integrate(weighted, cell.lo, cell.hi)
        for cell, value in sweep(f, lo, hi)
    )


@_expect.register
def _(node: Lattice, law: Distribution, f: Function) -> Value:
    lo, hi = (law[end] for end in node.support)
    return add_up((weighed(law.ask("mass", k), partial(f, k)) for k in integers(lo, hi)), endless=hi is INF)


@_expect.register
def _(node: v.Point, law: Distribution, f: Function) -> Value:
    return f(law[node.a])


@_expect.register
def _(node: v.Ensemble, law: Distribution, f: Function) -> Value:
    members = law[node.xs]
    weights = [fmpq(1, len(members))] * len(members) if node.weights is None else law[node.weights]
    return add_up(weighed(weight, partial(f, x)) for x, weight in zip(members, weights, strict=True))


@_expect.register
def _(node: v.Mixture, law: Distribution, f: Function) -> Value:
    parts = zip(law[node.laws], law[node.weights], strict=True)
    return add_up(weighed(weight, partial(part.expect, f)) for part, weight in parts)


@_expect.register
def _(node: v.Independent, law: Distribution, f: Function) -> Value:
    return _jointly([part.expect for part in law[node.laws]], f)


@_expect.register
def _(node: v.Cube, law: Distribution, f: Function) -> Value:
    centre = coordinates(law[node.centre], law.dimension)
    return _jointly([partial(_mean_around, x, law[node.radius]) for x in centre], f)


@_expect.register
def _(node: v.Box, law: Distribution, f: Function) -> Value:
    reach = body_of(node.reach, node.k)(law.frame)
    return _jointly([partial(_mean_around, ZERO, reach(fmpq(k))) for k in range(law.dimension)], f)


@_expect.register
def _(node: v.Affine, law: Distribution, f: Function) -> Value:
    return law[node.law].expect(lambda x: f(plus(law[node.shift], times(law[node.scale], x))))


@_expect.register
def _(node: v.Shifted, law: Distribution, f: Function) -> Value:
    back = offset(ZERO, law[node.origin])
    return law[node.law].expect(lambda x: f(offset(x, back)))


@_expect.register
def _(node: v.Censored, law: Distribution, f: Function) -> Value:
    return law[node.law].expect(lambda x: f(-largest(-largest(x, law[node.a]), -law[node.b])))


@_expect.register
def _(node: v.Truncated, law: Distribution, f: Function) -> Value:
    def inside(x: Value) -> Value:
        return where(all_of([compare(">=", x, law[node.a]), compare("<=", x, law[node.b])]), partial(f, x))

    return times(law[node.law].expect(inside), forms.power(law[node.kept], -ONE))


@_expect.register
def _(node: Properized, law: Distribution, f: Function) -> Value:
    """By its density against the law that it was made from."""
    base = law[node.law]

    def reweighed(x: Value) -> Value:
        query = "pdf" if is_zero(base.ask("mass", x)) else "mass"
        return times(times(law.ask(query, x), forms.power(base.ask(query, x), -ONE)), f(x))

    return base.expect(reweighed)


@_expect.register
def _(node: v.SampleMean, law: Distribution, f: Function) -> Value:
    body, draws = body_of(node.body, node.variable)(law.frame), int(law[node.draws])

    def draw(g: Function) -> Value:
        return law[node.law].expect(lambda x: g(body(x)))

    return _jointly([draw] * draws, lambda values: f(times(add_up(coordinates(values)), fmpq(1, draws))))
