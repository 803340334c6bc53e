"""Tests anyone's implementation of an expression against its rigorous value."""

from verify.certifier.certification import certify
from verify.certifier.results import Certificate, Finding
from verify.certifier.tables import certify_answers, write_cases
from verify.certifier.testing import Implementation, parametrize_with_certificates

__all__ = [
    "Certificate",
    "Finding",
    "Implementation",
    "certify",
    "certify_answers",
    "parametrize_with_certificates",
    "write_cases",
]
