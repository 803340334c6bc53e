"""A function of one variable, cut into rays on which it follows one formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import sympy as sp
from flint import arb, ctx, fmpq

from numeric.balls.arithmetic import (
    HALF,
    INF,
    NEG_INF,
    ONE,
    ZERO,
    Infinity,
    Number,
    compare,
    floor,
    is_known,
    is_point,
    is_zero,
)
from numeric.balls.germs import germ
from numeric.balls.intervals import Interval
from numeric.balls.monomials import Stretch
from numeric.balls.primitives import listed
from numeric.balls.scope import Code, Environment, Scope
from numeric.balls.switches import Pinned, linear
from theorems.vocabulary.node import rebuild

FAR = fmpq(16)  # a germ starts this far out, or 1/FAR from its end
_ASKEW = fmpq(3943, 8192)  # near the middle, and unlikely to be a special point
Mark = tuple[Number, sp.Expr | None]  # a point, and its formula if it has one


class Hopeless(Exception):
    """No more work at this precision would help."""


class Piecemeal:
    """The compiled form of a `Pinned` function."""

    def __init__(self, body: sp.Basic, x: sp.Symbol, scope: Scope) -> None:
        self.pinned = pinned = Pinned(body, x)
        self.scope = scope.inner(pinned.guide).inner(pinned.cell).inner(x)
        self.code = self.scope.compile(pinned.body)
        self.is_stepped = x not in pinned.body.free_symbols
        self._points = [(scope.compile(point), point) for point in sp.ordered(pinned.points)]
        self._grids = [scope.compile(sp.Tuple(*line)) for line in pinned.grids]
        self._shifted: dict[sp.Expr, Code] = {}

    def anywhere(self, env: Environment, x: Number) -> Number:
        """The value at any x, with no help from the pieces."""
        return self.code((*env, {0: x}, {0: x}, {0: x}))

    def shifted(self, anchor: sp.Expr) -> Code:
        """The function of x - anchor, in which an irrational anchor cancels exactly."""

        def tidy(expr: sp.Basic) -> sp.Basic:
            if x not in expr.free_symbols:
                return expr
            if isinstance(expr, sp.Expr) and (line := linear(expr, x)):
                return line[0] * x + sp.expand_mul(line[0] * anchor + line[1])
            return rebuild(expr, [tidy(arg) for arg in expr.args])

        x = self.pinned.x
        if anchor not in self._shifted:
            self._shifted[anchor] = self.scope.compile(tidy(self.pinned.body))
        return self._shifted[anchor]

    def cut(self, env: Environment, lo: Mark, hi: Mark) -> tuple[list["Ray"], list[Number]]:
        """Rays that cover [lo, hi], and the slivers where two marks are too close to put in order."""
        grids = [line for line in (grid(env) for grid in self._grids) if not is_zero(line[0])]
        marks, slivers = [lo], []
        for mark in [*self._marks(env, grids, lo[0], hi[0]), hi]:
            order = compare(marks[-1][0], mark[0])
            if order not in (0, -1):
                slivers.append(Interval.of(marks[-1][0], mark[0]))
            if order == -1:
                marks.append(mark)
            elif mark is hi and len(marks) > 1:
                marks[-1] = hi
        rays = []
        for first, last in pairwise(marks):
            a, b = first[0], last[0]
            if a is NEG_INF or b is INF:
                end, way = (last, -1) if a is NEG_INF else (first, 1)
                guide = end[0] + way * (1 + abs(end[0]))
                rays.append(Ray(self, (*env, {0: guide}), grids, *end, way, INF))
                continue
            inside, half = (*env, {0: (a + b) * HALF}), (b - a) * HALF
            if self.is_stepped and not grids:
                rays.append(Ray(self, inside, grids, *first, 1, b - a))
            else:
                rays += [Ray(self, inside, grids, *first, 1, half), Ray(self, inside, grids, *last, -1, half)]
        return rays, slivers

    def _marks(
        self, env: Environment, grids: list[tuple[Number, Number]], lo: Number, hi: Number
    ) -> list[Mark]:
        marks: list[Mark] = []
        for code, point in self._points:
            marks += [(x, None) for x in code(env)] if isinstance(point, listed) else [(code(env), point)]
        if not all(type(x) is Infinity or (is_point(x) and is_known(x)) for x, _ in marks):
            raise Hopeless
        marks = [mark for mark in marks if type(mark[0]) is not Infinity]
        for x in [lo, hi, *(x for x, _ in marks)]:
            if type(x) is arb:  # a ray can only count jumps from an exact end
                marks += [
                    ((floor((s * x + c).mid()) + k - c) / s, None) for s, c in _exact(grids) for k in (0, 1)
                ]
        if not marks and lo is NEG_INF and hi is INF:
            marks = [(ZERO, None)]
        inside = [
            (x, point) for x, point in marks if compare(lo, x) in (-1, None) and compare(x, hi) in (-1, None)
        ]
        return sorted(inside, key=lambda mark: mark[0] if type(mark[0]) is fmpq else mark[0].mid().fmpq())


def _exact(grids: list[tuple[Number, Number]]) -> list[tuple[fmpq, fmpq]]:
    return [(s, c) for s, c in grids if type(s) is type(c) is fmpq]


@dataclass
class Ray:
    """The points anchor + way * u, for distances u from 0 to `length`."""

    function: Piecemeal
    env: Environment
    grids: list[tuple[Number, Number]]
    anchor: Number
    formula: sp.Expr | None
    way: int
    length: Number

    def panels(self) -> list["Panel"]:
        ends = [ZERO, FAR, INF] if self.length is INF else [ZERO, self.length]
        return [Panel(self, near, far) for near, far in pairwise(ends)]

    def point(self, u: Number) -> Number:
        return self.anchor + u if self.way > 0 else self.anchor - u


@dataclass
class Panel:
    """The part of a ray between two distances."""

    ray: Ray
    near: Number
    far: Number

    @cached_property
    def jumps(self) -> list[tuple[fmpq, fmpq, range]] | None:
        """For each grid, the k for which it jumps inside, at distance (k - c)/s. None if that is unclear."""
        ray, found = self.ray, []
        if ray.grids and not (_exact(ray.grids) == ray.grids and type(ray.anchor) is type(self.far) is fmpq):
            return None
        for slope, intercept in ray.grids:
            s, c = slope * ray.way, slope * ray.anchor + intercept
            lo, hi = sorted((s * self.near + c, s * self.far + c))
            if inside := range(int(lo.floor()) + 1, int(hi.ceil())):
                found.append((s, c, inside))
        return found

    @cached_property
    def _cell(self) -> Environment | None:
        if self.jumps != []:
            return None
        return (*self.ray.env, {0: self.ray.point(self.middle) if self.ray.grids else None})

    @property
    def middle(self) -> Number:
        return 2 * self.near if self.far is INF else self.near + (self.far - self.near) * _ASKEW

    def at(self, u: Number) -> Number:
        """The function at distance u, continued analytically if u is complex."""
        x = self.ray.point(u)
        return self.ray.function.code((*(self._cell or (*self.ray.env, {0: x})), {0: x}))

    def throughout(self) -> Number:
        """The function on the whole of a bounded panel."""
        return self.at(Interval.of(self.near, self.far))

    def at_end(self) -> tuple[Number, Number] | None:
        """If the panel is a tail or touches its anchor: the germs of the function and of the distance."""
        if self.far is INF:
            u = germ([(Stretch(arb(self.near).log()).exponential(ONE), ONE)])
        elif is_zero(self.near) and self.far * FAR <= 1:
            u = germ([(Stretch(-arb(self.far).log()).exponential(-ONE), ONE)])
        else:
            return None
        ray = self.ray
        if self.far is INF or type(ray.anchor) is fmpq or ray.formula is None:
            return self.at(u), u
        return ray.function.shifted(ray.formula)((*ray.env, {0: ray.point(u)}, {0: u * ray.way})), u

    def steps(self, most: int) -> Iterator[tuple[Number, Number]] | None:
        """The length and the value of each step, if the function is constant between a few jumps."""
        if not (self.ray.function.is_stepped and self.jumps):
            return None
        if sum(inside.stop - inside.start for *_, inside in self.jumps) > most:
            return None
        cuts = sorted((k - c) / s for s, c, inside in self.jumps for k in inside)
        return ((b - a, self.at((a + b) * HALF)) for a, b in pairwise([self.near, *cuts, self.far]) if a != b)

    def halves(self, boldly: bool) -> list["Panel"]:
        """Two parts, split by magnitude where the panel spans several. None if it is too short to split."""
        near, far = self.near, self.far
        if far is INF:
            cut = fmpq(2) ** (_magnitude(near) + max(2, _magnitude(near) // (1 if boldly else 3)))
        elif self.jumps and not (near > 0 and far > 16 * near):
            s, c, inside = self.jumps[0]
            cut = ((inside.start + inside.stop) // 2 - c) / s
        elif is_zero(near):
            size = _magnitude(far)
            cut = fmpq(2) ** (size // 2 if size > 4 else size - max(2, -size // 2))
        elif far > 4 * near:
            cut = fmpq(2) ** ((_magnitude(near) + _magnitude(far)) // 2)
        else:
            cut = (near + (far if type(far) is fmpq else far.mid().fmpq())) * HALF
        resolution = (abs(arb(self.ray.anchor)) + cut) * arb(2) ** (8 - ctx.prec)
        if far is not INF and not (near < cut < far and (is_zero(near) or far - near > resolution)):
            return []
        return (
            [Panel(self.ray, near, cut), Panel(self.ray, cut, far)] if abs(_magnitude(cut)) < 50_000 else []
        )


def _magnitude(x: Number) -> int:
    """The binary logarithm, to within 1."""
    mantissa, exponent = arb(x).mid().man_exp()
    return int(mantissa.bit_length() + exponent) - 1
