"""Where a sentence can be cut into sentences without changing what governs what."""

import re
from itertools import pairwise

from plainmed.text.medicines import find_medicines
from plainmed.text.words import capitalize, keys

_OWN_SUBJECT = (
    r"(?:he|she|it|they|we|you|I|there|the patient)\b"
    r"|(?:the|his|her|your|an?) (?:(?!that |which |who )[\w-]+ ){1,4}(?:is|are|was|were|has|have|will|should|must) "
)
_JOINT = re.compile(rf"; +|, (?=(?:but|however,?|and|so) (?:{_OWN_SUBJECT}))")
_REPORTS = re.compile(r"\b(?:that|whether|because|although|though|since|thinks?|suspects?|believes?)\b", re.I)
_SETS_A_CONDITION = re.compile(
    r"^(?:on|for|in|with|during|before|after|while|should|once)\b|\b(?:if|unless|when|until)\b|[:(]", re.I
)
_OPENS_A_LIST = re.compile(
    r"\b(?:no|not|denies|without|stop\w*|discontinu\w+|hold|held|avoid|allerg\w+|call|report|seek)\b", re.I
)
_SHORTEST_CLAUSE = 4


def _may_be_listed(part: str) -> bool:
    words = keys(part.rstrip("."))
    return len(words) < _SHORTEST_CLAUSE or any(start == 0 for start, _ in find_medicines(words))


def shares_scope(text: str) -> bool:
    """Whether words before a semicolon may govern what follows it: "Stop A; B", "On sick days, do A; do B"."""
    first, *others = text.split(";")
    return bool(others and _SETS_A_CONDITION.match(first)) or (
        bool(_OPENS_A_LIST.search(first)) and any(map(_may_be_listed, others))
    )


def _may_be_one_clause(before: str, part: str) -> bool:
    """ "I doubt that A, and B" may doubt both, and in "A, B, and the C were explained" the verb is shared."""
    ends_list = ", " in before and re.match(r"and (?:the|his|her|your|an?) (?!patient )", part)
    is_aside = part.startswith("however") and len(before.split()) < _SHORTEST_CLAUSE  # "Often, however, it heals"
    return bool(ends_list or is_aside or (part.startswith("and ") and _REPORTS.search(before)))


def split_clauses(text: str) -> list[str]:
    """The independent clauses as sentences, or the text whole."""
    first, *others = _JOINT.split(text)
    if not others or shares_scope(text) or any(_SETS_A_CONDITION.search(part) for part in (first, *others[:-1])):
        return [text]
    if any(_may_be_one_clause(*pair) for pair in pairwise((first, *others))):
        return [text]
    if text.count(";") > 1 and re.search(r"; (?:and|or) ", text):  # one list
        return [text]
    parts = (first, *(capitalize(part.removeprefix("and ")) for part in others))
    return [part if part.endswith(("?", "!")) else part.rstrip(".") + "." for part in parts]
