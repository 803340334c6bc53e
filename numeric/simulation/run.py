"""Runs the trajectories side by side, keeping only their running scores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import sympy as sp
from mpmath import mpf

from numeric.quantities import eps_log_score, jittered_log_score
from numeric.simulation.limits import Level, limits
from numeric.simulation.noise import over_deviates, sampler
from numeric.simulation.system import MAX_DIMENSION, Map, System, constants, read_system
from numeric.simulation.tabulated import Function, Tabulated, filled
from numeric.sizes import require_count, require_seconds
from theorems.errors import InputError

BAND = (0.025, 0.975)
EXAMPLES = 3
BLOCK_DRAWS = 2**17
MAX_STATE, MAX_STEPS, MAX_RADII = 20_000_000, 1_000_000, 12
MAX_SCORES = 10**11


@dataclass(frozen=True, eq=False)
class Radius:
    """The scores at one radius. A trajectory's score is the mean of its steps' scores, a reward."""

    eps: float
    mean: float
    standard_error: float | None  # None for one trajectory or an infinite mean
    band: tuple[float, float]  # holds the middle 95% of the trajectories' scores
    limit: mpf | None  # None if the predictor's model is not f, or the integral cannot be told
    approximation: mpf | None  # d log(2 eps) minus the cross entropy of the noise and the predictor
    example_scores: tuple[float, ...]  # of the first trajectories
    scores: np.ndarray = field(repr=False)  # of every trajectory
    running_mean: np.ndarray = field(repr=False)  # these three have one column for each step
    running_band: np.ndarray = field(repr=False)
    running_examples: np.ndarray = field(repr=False)


@dataclass(frozen=True, eq=False)
class Simulation:
    """What `scoreproof simulate` prints."""

    score: str
    dimension: int
    trajectories: int
    steps: int
    seed: int
    knows_f: bool
    radii: tuple[Radius, ...]


def simulate(
    f: Map | None = None,
    *,
    noise: str | sp.Basic | None = None,
    predictor: str | sp.Basic | None = None,
    model: Map | None = None,
    eps: str | float | Sequence[float] = "0.01, 0.1, 1",
    jittered: bool = False,
    dimension: int | None = None,
    start: str | float | Sequence[float] | None = None,
    trajectories: int = 100_000,
    steps: int = 100,
    seed: int = 0,
    timeout: float = 10,
    progress: Callable[[int], object] = lambda steps: None,
) -> Simulation:
    """Score the forecast x' ~ model(x) + predictor along trajectories of x' = f(x) + w, with w ~ noise.

    By default the predictor knows f and the noise, and the experiment is that of Xu, Li and He. A map is
    a formula in x, a list of formulas in x[0], x[1], ..., or a function of an array with one row for each
    trajectory. One formula or law serves every coordinate. `timeout` limits the seconds spent on each exact
    limit, and `progress` is told of each batch of steps.
    """
    require_count("trajectories", trajectories, 1, MAX_STATE)
    require_count("steps", steps, 1, MAX_STEPS)
    require_count("seed", seed, 0, 2**128)
    require_count("dimension", 1 if dimension is None else dimension, 1, MAX_DIMENSION)
    require_seconds("timeout", timeout)
    radii = constants(eps, "eps")
    if min(radii) < 0 or len(radii) > MAX_RADII:
        raise InputError(f"eps must be at most {MAX_RADII} radii, none of them negative, not {eps}")
    if any(radius > 0 and float(radius) == 0 for radius in radii):
        raise InputError(f"eps is too small for floating point: {eps}")
    system = read_system(f, model, noise, predictor, start, dimension)
    if (size := trajectories * max(len(system.noise), len(radii))) > MAX_STATE:
        raise InputError(f"trajectories times dimensions or radii is {size}; the limit is {MAX_STATE}")
    if (size := int(trajectories) * int(steps) * len(system.noise) * len(radii)) > MAX_SCORES:
        raise InputError(f"trajectories x steps x dimensions x radii is {size}; the limit is {MAX_SCORES}")

    score = jittered_log_score if jittered else eps_log_score
    sums, done, summaries = np.zeros((len(radii), 1, trajectories)), 0, []
    for scores in _step_scores(system, score, radii, trajectories, steps, np.random.default_rng(seed)):
        batch = scores.shape[1]
        sums = sums[:, -1:] + np.cumsum(scores, axis=1)
        running = sums / np.arange(done + 1, done + batch + 1)[:, None]
        summaries.append(_summary(running))
        done += batch
        progress(batch)

    levels = limits(system, jittered, radii, timeout)
    results = map(_radius, radii, levels, running[:, -1], np.concatenate(summaries, axis=2))
    knows_f = system.model is None
    return Simulation(score.__name__, len(system.noise), trajectories, steps, seed, knows_f, tuple(results))


def _step_scores(
    system: System,
    score: Callable[..., np.ndarray],
    radii: list[sp.Expr],
    trajectories: int,
    steps: int,
    random: np.random.Generator,
) -> Iterator[np.ndarray]:
    """The one-step scores in batches, indexed by radius, step and trajectory."""
    shape = (len(system.noise), trajectories)
    draw = cache(sampler)

    def scorer(predictor: sp.Basic, eps: sp.Expr) -> Function:
        return lambda errors: score(predictor, errors, float(eps))

    @cache
    def table(noise: sp.Basic, predictor: sp.Basic, eps: sp.Expr) -> Tabulated:
        return over_deviates(lambda deviates: scorer(predictor, eps)(draw(noise)(deviates)))

    for noise, predictor in dict.fromkeys(zip(system.noise, system.predictor, strict=True)):
        for eps in radii:
            _require_resolution(noise, draw(noise), scorer(predictor, eps))

    states = random.standard_normal(shape) if system.start is None else np.broadcast_to(system.start, shape)
    batch = max(1, BLOCK_DRAWS // states.size)
    for first in range(0, steps, batch):
        deviates = random.standard_normal((min(batch, steps - first), *shape))
        errors = np.stack([draw(law)(deviates[:, k]) for k, law in enumerate(system.noise)], axis=1)
        for step, error in enumerate(errors, first + 1):
            drift = _advance(system.f, states, "f", step)
            # Not x' - model(x), which would lose the noise once the state is large.
            bias = 0 if system.model is None else drift - _advance(system.model, states, "model", step)
            states = drift + error
            error += bias
        scores = np.zeros((len(radii), len(errors), trajectories))
        for k, (noise, predictor) in enumerate(zip(system.noise, system.predictor, strict=True)):
            for total, eps in zip(scores, radii, strict=True):
                exact = scorer(predictor, eps)
                if system.model is None:
                    total += filled(table(noise, predictor, eps).look_up(deviates[:, k]), exact, errors[:, k])
                else:
                    total += exact(errors[:, k])
        if scores.max() == np.inf:
            raise InputError("a draw of the noise was rounded onto a pole of the density; use a larger eps")
        yield scores


def _require_resolution(noise: sp.Basic, draw: Function, score: Function) -> None:
    """Draws are floats, so the score must not change from one float to the next."""
    draws = draw(np.linspace(-4, 4, 16))
    if not np.allclose(score(draws), score(np.nextafter(draws, np.median(draws))), rtol=1e-4, atol=1e-4):
        raise InputError(f"floats are too coarse to score draws of {noise}; centre it or use a larger eps")


def _advance(function: Function, states: np.ndarray, role: str, step: int) -> np.ndarray:
    try:
        with np.errstate(all="ignore"):
            result = function(states)
    except InputError as error:
        raise InputError(f"{role} fails at step {step}: {error}") from None
    if not (finite := np.isfinite(result).all(axis=0)).all():
        state = ", ".join(f"{x:.6g}" for x in states[:, finite.argmin()])
        raise InputError(f"{role} overflows or has no value at step {step}, where the state is ({state})")
    return result


def _summary(running: np.ndarray) -> np.ndarray:
    """For each radius, rows of the mean, the band's two ends and the examples, by step."""
    ranks = [round(level * (running.shape[-1] - 1)) for level in BAND]  # not interpolated: -inf may occur
    parts = running.mean(axis=-1, keepdims=True), np.sort(running)[..., ranks], running[..., :EXAMPLES]
    return np.concatenate(parts, axis=-1).swapaxes(1, 2)


def _radius(eps: sp.Expr, level: Level, scores: np.ndarray, summary: np.ndarray) -> Radius:
    mean, lower, upper, *examples = summary[:, -1].tolist()
    has_spread = len(scores) > 1 and np.isfinite(mean)
    return Radius(
        eps=float(eps),
        mean=mean,
        standard_error=float(scores.std(ddof=1) / len(scores) ** 0.5) if has_spread else None,
        band=(lower, upper),
        limit=level.limit,
        approximation=level.approximation,
        example_scores=tuple(examples),
        scores=scores,
        running_mean=summary[0],
        running_band=summary[1:3],
        running_examples=summary[3:],
    )
