"""Rewrites medical text for older readers, and checks that no fact changed."""

from plainmed.errors import InputError, ModelError, PlainmedError
from plainmed.facts.findings import CheckResult, Finding
from plainmed.simplify.results import Result, SegmentResult, Status
from plainmed.simplify.simplifier import Simplifier, check
from plainmed.text.grading import grade

__all__ = [
    "CheckResult",
    "Finding",
    "InputError",
    "ModelError",
    "PlainmedError",
    "Result",
    "SegmentResult",
    "Simplifier",
    "Status",
    "check",
    "grade",
]
