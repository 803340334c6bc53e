"""Integrals on many lanes at once, by Takahasi and Mori's double-exponential rules.

The line is cut into panels at the body's landmarks, and the nodes crowd toward each panel's ends, so that
a kink, a peak of any width or a singularity there does no harm. The step is halved until two rules agree.
Their difference is an estimate of the error, not a proof.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from numeric.arrays.running.estimates import Array, Estimate, Real, forget, merge, unit
from numeric.arrays.running.scope import BLOCK, Scope, Step
from numeric.arrays.running.sums import runs_of

COARSE = 128  # the first rule takes every so many of the tabulated nodes
MIDDLE = 10 * COARSE  # the table runs over t from -5 to 5
AGREEMENT = 3e-13
NEGLIGIBLE = 1e-16


def integrate(
    body: Step, variable: Step, cuts: Sequence[Step], centres: Sequence[Step], scope: Scope
) -> Estimate:
    """The cuts are the two limits and then the kinks. Unlike the centres, they must be known closely."""
    parts = []
    for lanes in np.array_split(np.arange(scope.size), -(-8 * scope.size // BLOCK)):
        part = scope.on(lanes)
        points = [part[step] for step in cuts] + [Estimate(part[step].value) for step in centres]
        panels = _Panels(body, variable, part, points, len(cuts))
        parts.append((lanes, forget(panels.integral(), panels.unknown)))
    return merge(scope.size, parts)


@cache
def _rules(real: Real) -> tuple[Array, Array]:
    """Each node's distance from the nearer end, and its weight: on a unit panel, then on a half line."""
    t = np.arange(-MIDDLE, MIDDLE + 1, dtype=np.longdouble) / (2 * COARSE)
    near, far = 1 / (1 + np.exp(3 * np.sinh(abs(t)))), np.exp(1.5 * np.sinh(t))
    weights = 3 * np.cosh(t) * np.array([near * (1 - near), far / 2]) / (2 * COARSE)
    return np.array([near, far], real), weights.astype(real)


class _Panels:
    """The panels of all lanes, in one flat list with the same number for each lane."""

    def __init__(self, body: Step, variable: Step, scope: Scope, points: list[Estimate], needed: int) -> None:
        self.body, self.variable, self.scope = body, variable, scope
        at = np.stack([scope.spread(point.value) for point in points], axis=1)
        slack = np.stack([scope.spread(point.error()) for point in points], axis=1)
        slack = np.where(np.isinf(at), 0, slack)
        self.unknown = np.isnan(at + slack)[:, :needed].any(axis=1) | (at[:, 0] > at[:, 1])
        outside = (at + slack < at[:, :1] - slack[:, :1]) | (at - slack > at[:, 1:2] + slack[:, 1:2])
        for k in range(needed, len(points)):  # a centre is of no use beside another point
            reach = 8 * slack[:, :k] + 32 * unit(at) * abs(at[:, k : k + 1])
            outside[:, k] |= (abs(at[:, :k] - at[:, k : k + 1]) <= reach).any(axis=1)
        order = np.argsort(at := np.where(outside, np.nan, at))
        at, slack = np.take_along_axis(at, order, 1), np.take_along_axis(slack, order, 1)
        self.count = len(points) - 1
        (left, right), slacks = ((x[:, :-1].ravel(), x[:, 1:].ravel()) for x in (at, slack))
        # Nodes keep a sliver away from each end, where rounding leaves the body's conditions in doubt.
        slivers = [4 * e + 12 * unit(at) * abs(x) for x, e in zip((left, right), slacks, strict=True)]
        blurred = (right - left <= slivers[0] + slivers[1]) & np.isfinite(right - left)
        self.unknown |= self.by_lane(blurred & ((left < right) | (slacks[0] + slacks[1] > 0))) > 0
        self.live = np.flatnonzero((left < right) & ~np.repeat(self.unknown, self.count))
        self.is_ray = (np.isinf(left) | np.isinf(right)).astype(np.intp)
        # Each half of a panel's nodes is measured from one end. On a half line, both are from the finite one.
        from_right = np.stack([np.isinf(left), np.isfinite(right)], axis=1)
        self.origin = np.where(from_right, right[:, None], left[:, None])
        self.sliver = np.where(from_right, slivers[1][:, None], slivers[0][:, None])
        self.direction = np.where(from_right, -1.0, 1.0)
        self.scale = np.where(self.is_ray, 1, right - left)
        self._find_scales()

    def by_lane(self, values: Array) -> Array:
        return values.reshape(-1, self.count).sum(axis=1)

    def _find_scales(self) -> None:
        """Centre each half line's rule on the distance at which its body counts most."""
        rays = self.live[self.is_ray[self.live] == 1]
        nodes = MIDDLE + np.rint(2 * COARSE * np.arcsinh(np.arange(-24, 25, 3) / 1.5)).astype(np.intp)
        distances, weights = (table[1, nodes] for table in _rules(self.scope.machine.real))
        terms, _ = self._grid(rays, nodes)
        shares = np.nan_to_num(abs(terms) * (distances / weights), nan=0, posinf=0)
        self.scale[rays] = np.where(shares.any(axis=1), distances[shares.argmax(axis=1)], 1)

    def _terms(self, panels: Array, nodes: Array) -> tuple[Array, Array]:
        """The weighted body at one node of each panel, and its error."""
        distances, weights = _rules(self.scope.machine.real)
        half, node = 2 * panels + (nodes > MIDDLE), self.is_ray[panels] * distances.shape[1] + nodes
        scale, sliver = self.scale[panels], self.sliver.take(half)
        distance, weight = scale * distances.take(node), scale * weights.take(node)
        x = self.origin.take(half) + self.direction.take(half) * np.maximum(distance, sliver)
        inner = self.scope.bind(self.variable, panels // self.count, Estimate(x, 2 * unit(x)))
        found = inner[self.body]
        terms = found.value * weight
        return terms, found.error() * weight + abs(terms) * ((distance < sliver) + 64 * unit(x))

    def _grid(self, panels: Array, nodes: Array) -> tuple[Array, Array]:
        """The terms and their errors at the same nodes of each panel."""
        terms, errors = np.empty((2, len(panels), len(nodes)), self.scope.machine.real)
        for start in range(0, len(panels), step := BLOCK // len(nodes)):
            some = panels[start : start + step]
            found = self._terms(np.repeat(some, len(nodes)), np.tile(nodes, len(some)))
            terms[start : start + step], errors[start : start + step] = (
                x.reshape(len(some), -1) for x in found
            )
        return terms, errors

    def integral(self) -> Estimate:
        nodes = np.arange(0, 2 * MIDDLE + 1, COARSE)
        terms, errors = np.zeros((2, len(self.scale), len(nodes)), self.scope.machine.real)
        terms[self.live], errors[self.live] = self._grid(self.live, nodes)
        centre = len(nodes) // 2
        infinite = np.isinf(terms[:, centre - 1 : centre + 2]).all(axis=1)
        infinity = np.where(infinite, terms[:, centre], 0)
        terms[infinite] = errors[infinite] = 0
        sizes = abs(terms) + errors
        bad = ~np.isfinite(sizes)
        terms[bad] = errors[bad] = sizes[bad] = 0
        size = np.repeat(self.by_lane(sizes.sum(axis=1)), self.count)

        # Only the range of nodes that count is refined. The node just beyond each end must be known not to.
        counts = sizes > NEGLIGIBLE * size[:, None]
        active = counts.any(axis=1)
        counts[:, centre] = True
        first, last = counts.argmax(axis=1), len(nodes) - 1 - counts[:, ::-1].argmax(axis=1)
        failed = (bad & (nodes >= nodes[first, None]) & (nodes <= nodes[last, None])).any(axis=1)
        failed |= (first == 0) | (last == len(nodes) - 1)
        rows = np.arange(len(first))
        frayed = np.array([bad[rows, first - 1], bad[rows, (last + 1) % len(nodes)]]) & active
        span = np.array([nodes[first], nodes[last]])

        value, rounding, change = terms.sum(axis=1) * COARSE, errors.sum(axis=1) * COARSE, np.zeros_like(size)
        active &= ~failed
        step = COARSE
        while step > 1 and active.any():
            step //= 2
            for runs in runs_of(active * ((span[1] - span[0]) // (2 * step) + 2)):
                own = runs.owners
                new, wrong = self._terms(
                    runs.each(own), runs.each(span[0, own] - step) + 2 * step * runs.places
                )
                for side, edge in enumerate((runs.starts, runs.starts + runs.sizes - 1)):
                    outer = abs(new[edge]) + wrong[edge]
                    lost = ~np.isfinite(outer)
                    grows = ~lost & (outer > NEGLIGIBLE * size[own])
                    span[side, own] += grows * step * (2 * side - 1)
                    frayed[side, own] = lost | (grows & frayed[side, own])
                    new[edge[lost]] = wrong[edge[lost]] = 0
                refined = value[own] / 2 + step * runs.total(new)
                value[own], change[own] = refined, abs(refined - value[own])
                rounding[own] = rounding[own] / 2 + step * runs.total(wrong)
            target = AGREEMENT * np.repeat(abs(self.by_lane(value)), self.count) + rounding
            active &= (step > COARSE // 4) | (change > target) | frayed.any(axis=0)
            active &= np.isfinite(value)
        self.unknown |= self.by_lane(failed | frayed.any(axis=0) | ~np.isfinite(value + rounding)) > 0
        self.unknown |= np.isnan(total := self.by_lane(value + infinity))
        self.scope.machine.has_infinities |= bool(infinite.any())
        return Estimate(total, 0.0, self.by_lane(change + rounding + 2 * COARSE * NEGLIGIBLE * size))
