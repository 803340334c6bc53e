"""Reads two forecasters' probabilities and the outcomes from a delimited text file."""

from numeric.tables.forecasts import Forecasts, read_forecasts

__all__ = ["Forecasts", "read_forecasts"]
