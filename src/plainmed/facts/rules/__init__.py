"""The rules. Each takes a Comparison and returns what it finds."""

from plainmed.facts.comparison import Comparison
from plainmed.facts.findings import Finding
from plainmed.facts.rules.amounts import compare_limits, compare_numbers
from plainmed.facts.rules.concepts import compare_codes, compare_concepts, compare_leftovers, compare_people
from plainmed.facts.rules.conditions import compare_conditions, compare_governed, compare_joint_conditions
from plainmed.facts.rules.generalities import compare_generalities
from plainmed.facts.rules.hedges import compare_hedges
from plainmed.facts.rules.negations import compare_negations
from plainmed.facts.rules.orders import compare_orders
from plainmed.facts.rules.owners import compare_owners
from plainmed.facts.rules.statements import compare_statements

_RULES = (
    compare_numbers,
    compare_limits,
    compare_statements,
    compare_negations,
    compare_conditions,
    compare_joint_conditions,
    compare_governed,
    compare_hedges,
    compare_orders,
    compare_owners,
    compare_people,
    compare_generalities,
    compare_concepts,
    compare_codes,
    compare_leftovers,
)


def apply_rules(comparison: Comparison) -> list[Finding]:
    return list(dict.fromkeys(finding for rule in _RULES for finding in rule(comparison)))
