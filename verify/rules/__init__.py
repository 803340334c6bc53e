"""Decides whether a scoring rule is proper, and repairs one that is not. docs/rule.md is the guide."""

from verify.rules.analysis import RuleAnalysis, analyze_rule
from verify.rules.decision import Case
from verify.rules.hunt import Witness

__all__ = ["Case", "RuleAnalysis", "Witness", "analyze_rule"]
