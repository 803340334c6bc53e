"""A costly function of one variable, made cheap for the tens of millions of draws in a simulation."""

from collections.abc import Callable

import numpy as np

Function = Callable[[np.ndarray], np.ndarray]

OF_RISE, OF_VALUE = 1e-6, 1e-12  # the error allowed in a cell
_POWERS = np.vander(np.linspace(0, 1, 7), 4)  # a cell's 4 nodes, and 3 test points between them


class Tabulated:
    """A cubic in each cell where one reproduces the function, and the function itself everywhere else."""

    def __init__(self, function: Function, lo: float, hi: float, cells: int) -> None:
        self.function, self.lo, self.density = function, lo, cells / (hi - lo)
        values = function(np.linspace(lo, hi, 6 * cells + 1))
        values = np.lib.stride_tricks.sliding_window_view(values, 7)[::6].T
        with np.errstate(invalid="ignore", over="ignore"):
            # Rises keep a constant cell exact, even an infinite one.
            rises = np.where(values == values[0], 0, values - values[0])
            cubics = np.linalg.inv(_POWERS[::2]) @ rises[::2]
            allowed = OF_RISE * np.abs(rises).max(axis=0) + OF_VALUE * np.abs(values[0])
            good = (np.abs(_POWERS @ cubics - rises) - allowed <= 0).all(axis=0)
        cubics[-1] = values[0]
        self.cubics = np.pad(np.where(good, cubics, np.nan), [(0, 0), (1, 1)], constant_values=np.nan)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return filled(self.look_up(x), self.function, x)

    def look_up(self, x: np.ndarray) -> np.ndarray:
        """The cubics' values, and NaN where there is no cubic."""
        offset = np.clip((x - self.lo) * self.density + 1, 0, self.cubics.shape[1] - 1)
        cell = offset.astype(np.intp)
        offset -= cell
        result = self.cubics[0].take(cell)
        for coefficients in self.cubics[1:]:
            result *= offset
            result += coefficients.take(cell)
        return result


def filled(values: np.ndarray, function: Function, x: np.ndarray) -> np.ndarray:
    """The values, with each NaN replaced by the function of its x."""
    if (missed := np.isnan(values)).any():
        values[missed] = function(x[missed])
    return values
