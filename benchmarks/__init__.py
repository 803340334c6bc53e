"""Timings of every feature beside its peer or baseline. Run `python -m benchmarks [AREA ...]`."""
