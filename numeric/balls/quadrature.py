"""Rigorous adaptive integration.

Each panel has a crude enclosure: from interval arithmetic, or from a germ at a tail or a singular end. The
panel with the widest one is refined, by Gauss-Legendre quadrature if the integrand is bounded on an ellipse
around it, and otherwise by splitting. No estimate of an error is ever trusted.
"""

import heapq
import math
from functools import lru_cache
from itertools import count

from flint import acb, arb, ctx

from numeric.balls.arithmetic import (
    HALF,
    INF,
    UNKNOWN,
    ZERO,
    Infinity,
    Number,
    Varying,
    ball,
    is_finite,
    is_known,
    is_zero,
    total,
)
from numeric.balls.germs import Germ
from numeric.balls.intervals import Interval
from numeric.balls.pieces import Hopeless, Panel, Ray
from numeric.balls.polar import rectangle

MOST_PANELS = 20_000
_MOST_STEPS = 96
_SLACK_BITS = 12
_ELLIPSES = (2.5, 5, 12, 40)


def integrate(rays: list[Ray], tolerance: Number = ZERO) -> Number:
    """The integral over the rays, to the tolerance or nearly the working precision of its largest part."""
    return _Integration(arb(tolerance)).run([panel for ray in rays for panel in ray.panels()])


class _Integration:
    def __init__(self, tolerance: arb) -> None:
        self.done: list[Number] = []
        self.open: list[tuple[int, Number, int, Panel, Number]] = []
        self.order = count()
        self.tolerance = tolerance
        self.accuracy = arb(2) ** (_SLACK_BITS - ctx.prec)

    def run(self, panels: list[Panel]) -> Number:
        for panel in panels:
            self.add(panel, untried=True)
        for _ in range(MOST_PANELS):
            if not self.open or self.open[0][-1].rad() < self.tolerance:
                break
            *_, panel, enclosure = heapq.heappop(self.open)
            self.refine(panel, enclosure)
        return total([*self.done, *(entry[-1] for entry in self.open)])

    def add(self, panel: Panel, untried: bool = False) -> None:
        enclosure = _enclosure(panel, untried)
        if type(enclosure) is Infinity:
            self.tolerance = arb.pos_inf()  # the rest need only be shown finite
        if type(enclosure) is not arb or (enclosure.is_finite() and enclosure.is_exact()):
            self.accept(enclosure)
        elif enclosure.is_finite():
            self.notice(enclosure.abs_lower() * self.accuracy)
            heapq.heappush(self.open, (2, -enclosure.rad(), next(self.order), panel, enclosure))
        else:
            heapq.heappush(self.open, (int(panel.far is not INF), 0, next(self.order), panel, UNKNOWN))

    def accept(self, part: Number) -> None:
        self.done.append(part)
        if is_finite(part):
            self.notice(arb(part).abs_lower() * self.accuracy)

    def notice(self, negligible: arb) -> None:
        if negligible > self.tolerance:
            self.tolerance = negligible.upper()

    def refine(self, panel: Panel, enclosure: arb) -> None:
        if (steps := panel.steps(_MOST_STEPS)) is not None:
            self.accept(total(length * value for length, value in steps))
            return
        if panel.far is not INF and (is_zero(panel.near) or panel.far <= 4 * panel.near):
            sample = panel.at(panel.middle)
            if not is_known(sample) and not enclosure.is_finite():
                raise Hopeless
            if (area := self.gauss(panel, sample)) is not None:
                self.accept(area)
                return
        halves = panel.halves(boldly=not enclosure.is_finite())
        if not halves and not enclosure.is_finite():
            raise Hopeless
        for half in halves:
            self.add(half)
        if not halves:
            self.done.append(enclosure)

    def gauss(self, panel: Panel, sample: Number) -> arb | None:
        """Gauss-Legendre quadrature with the fewest nodes that meet the tolerance, if not too many."""
        centre, half = arb((panel.far + panel.near) * HALF), arb((panel.far - panel.near) * HALF)
        if not is_finite(sample):
            return None
        typical = arb(sample) * half
        self.notice(typical.rad())
        goal = max(self.tolerance, (abs(typical) * self.accuracy).upper()).min(
            arb(2) ** ctx.prec * (1 + abs(typical))
        )
        nodes, error = ctx.prec // 3 + 8, None
        for rho in _ELLIPSES:
            ellipse = acb(arb(0, (rho + 1 / rho) / 2 + 1e-9), arb(0, (rho - 1 / rho) / 2 + 1e-9))
            height = rectangle(panel.at(centre + half * ellipse))
            if not is_finite(height):
                break
            scale = ball(height).abs_upper() * half * 64 * rho / (15 * (rho - 1))
            needed = 2 if scale <= goal else float((scale / goal).log().upper()) / (2 * math.log(rho))
            if needed < nodes:
                nodes = _round_up(math.ceil(needed))
                error = scale / arb(rho) ** (2 * nodes)
            elif error is not None:
                break
        if error is None:
            return None
        area = half * total(
            weight * panel.at(centre + half * node) for node, weight in _rule(nodes, ctx.prec)
        )
        return area + arb(0, error.upper()) if is_finite(area) else None


def _enclosure(panel: Panel, untried: bool) -> Number:
    """A germ is costly, so a bounded function gets one only after quadrature has failed on it."""
    crude = UNKNOWN
    if panel.far is not INF:
        crude = panel.throughout() * (panel.far - panel.near)
        if not isinstance(crude, Varying) and is_known(crude):
            return crude
        crude = crude.ball() if type(crude) is Interval else crude
    if (untried and crude.is_finite()) or (germs := panel.at_end()) is None:
        return crude
    fine = germs[0] * germs[1]
    fine = (
        fine.integral()
        if type(fine) is Germ
        else fine
        if is_zero(fine) or not is_finite(fine)
        else INF * fine
    )
    return crude if not is_known(fine) or (type(fine) is arb and crude.rad() < fine.rad()) else fine


def _round_up(nodes: int) -> int:
    step = 1 << max(0, nodes.bit_length() - 4)
    return max(2, -(-nodes // step) * step)


@lru_cache(maxsize=512)
def _rule(nodes: int, prec: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(nodes, k, weight=True) for k in range(nodes)]
