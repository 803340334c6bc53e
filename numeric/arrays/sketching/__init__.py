"""The common case of a light formula as straight-line code, with a bound worked out in advance."""
