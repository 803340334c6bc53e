"""Certification as part of a test suite."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import sympy as sp

from theorems.errors import InputError
from verify.certifier.certification import certify
from verify.certifier.results import KINDS, Certificate
from verify.certifier.target import name_of


class Implementation:
    """A function, the expression that it should compute, and any options of `certify`.

    `expected_failures` maps each kind of finding that is known, such as "nan", to the reason for it.
    """

    def __init__(
        self,
        function: str | Callable[..., Any],
        expr: str | sp.Basic,
        *,
        name: str | None = None,
        expected_failures: Mapping[str, str] | None = None,
        **options: Any,
    ) -> None:
        self.function, self.expr, self.options = function, expr, options
        self.name = name or name_of(function).rpartition(":")[2]
        self.expected_failures = dict(expected_failures or {})
        for kind, reason in self.expected_failures.items():
            if kind not in KINDS:
                raise InputError(f"{kind!r} is not a kind of finding; the kinds are {', '.join(KINDS)}")
            if not isinstance(reason, str) or not reason.strip():
                raise InputError(f"the expected failure {kind!r} of {self.name} needs a reason")

    def __repr__(self) -> str:
        return f"Implementation({self.name}, {self.expr})"

    def certify(self, **options: Any) -> Certificate:
        """These options take the place of the implementation's own."""
        return certify(self.function, self.expr, **self.options | options)

    def check(self) -> None:
        """In a test: fail on any finding that is not expected, and on any expected one that has gone."""
        import pytest

        certificate = self.certify()
        found, expected = {finding.kind for finding in certificate.findings}, self.expected_failures
        if certificate.verdict == "undecided" or found - set(expected):
            pytest.fail(str(certificate), pytrace=False)
        if gone := set(expected) - found:
            pytest.fail(
                f"{self.name} no longer fails by {', '.join(sorted(gone))}, as was expected", pytrace=False
            )
        if found:
            pytest.xfail("; ".join(f"{kind}: {reason}" for kind, reason in expected.items()))


def parametrize_with_certificates(implementations: Iterable[Implementation]) -> Any:
    """Decorates a test that takes `implementation` and calls `implementation.check()`."""
    import pytest

    return pytest.mark.parametrize("implementation", list(implementations), ids=lambda one: one.name)
