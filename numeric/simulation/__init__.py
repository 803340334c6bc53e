"""The eps-log score of a predictor along the trajectories of a system x' = f(x) + w."""

from numeric.simulation.run import Radius, Simulation, simulate

__all__ = ["Radius", "Simulation", "simulate"]
