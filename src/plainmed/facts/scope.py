"""Clauses, and how far each negation reaches."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from plainmed.facts.cues import GRAMMAR, Mention
from plainmed.facts.wording import Word


class Polarity(Enum):
    YES = auto()
    NO = auto()
    EITHER = auto()  # wording decides, not meaning: "X was not seen" and "no X"
    UNCLEAR = auto()  # after a comma, where "No fever, cough" has two readings


def number_clauses(words: Sequence[Word]) -> list[int]:
    """For each word, the number of its clause."""
    clauses, clause = [], 0
    for index, word in enumerate(words):
        new_sentence = index > 0 and word.sentence != words[index - 1].sentence
        joins_sides = word.key == "and" and {w.key for w in words[index - 1 : index + 2 : 2]} == {"left", "right"}
        clause += new_sentence or (word.key in GRAMMAR["clause break"] and not word.is_meaning and not joins_sides)
        clauses.append(clause)
    return clauses


def _reach(words: Sequence[Word], cue: Mention, stops: set[int]) -> list[Word]:
    """The words after a negation, up to the end of its clause or list."""
    origin, reach = words[cue.start], []
    # "Anuric" denies only its own urine, but "denies" and "without evidence of" deny what follows them.
    rest = [word.key for word in words[cue.end :] if origin.is_meaning and word.term == origin.term]
    is_closed = bool(rest) and rest[-1] != "of" and cue.value != "stop"
    for index in range(cue.end, len(words)):
        word = words[index]
        following = words[index + 1].key if index + 1 < len(words) else ""
        leaves_meaning = is_closed and word.term != origin.term
        opens_clause = word.key in ("and", ",") and (following in GRAMMAR["clause opener"] or index + 1 in stops)
        opens_clause |= (
            word.key in ("and", ",")
            and cue.value == "stop"
            and origin.key.endswith(("ed", "ld"))
            and origin.key != "hold"
        )
        if word.sentence != origin.sentence or word.key in GRAMMAR["scope end"] or leaves_meaning or opens_clause:
            break
        reach.append(word)
    return reach


def _before_cues(words: Sequence[Word], clauses: Sequence[int]) -> list[Polarity]:
    """ "Fever-free" and "declines surgery" deny without a negation, and a rewrite may use one."""
    polarity = [Polarity.YES] * len(words)
    names = [(index, word.key) for index, word in enumerate(words) if word.key != "-"]
    for (first, name), (second, following) in pairwise(names):
        if following == "free" or name == "non":
            polarity[first] = polarity[second] = Polarity.EITHER
        elif name in GRAMMAR["loosely denying"]:
            polarity[second:] = [
                Polarity.EITHER if clause == clauses[first] else found
                for clause, found in zip(clauses[second:], polarity[second:], strict=True)
            ]
    return polarity


def polarities(words: Sequence[Word], clauses: Sequence[int], mentions: Sequence[Mention]) -> list[Polarity]:
    polarity = _before_cues(words, clauses)
    stops = {mention.start for mention in mentions if mention.kind == "action" and mention.firm}
    cues = [m for m in mentions if m.firm and (m.kind == "negation" or (m.kind, m.value) == ("action", "stop"))]
    for cue in cues:
        if cue.value not in ("noun", "list") or (
            words[cue.start].is_meaning and not words[cue.start - 1].key.startswith("report")
        ):
            for index in range(cue.start):
                if clauses[index] == clauses[cue.start] and polarity[index] == Polarity.YES:
                    polarity[index] = Polarity.NO if cue.value == "after" else Polarity.EITHER
        if cue.value in ("after", "result"):
            continue
        reach = _reach(words, cue, stops)
        is_list = (
            cue.value in ("list", "stop")
            or words[cue.start - 1].key.startswith("report")
            or any(word.key in ("or", "nor") for word in reach)
        )
        listed = state = Polarity.EITHER if polarity[cue.start] == Polarity.NO else Polarity.NO
        for index, word in enumerate(reach, cue.end):
            if word.key == "," and not is_list:
                listed = Polarity.UNCLEAR
            if word.key in (",", "or", "nor", "and"):
                state = listed
            elif (
                word.key in GRAMMAR["preposition"]
                and (index > cue.end or (cue.value, word.key) == ("stop", "for"))  # "held for vomiting"
                and words[index - 1].key not in GRAMMAR["transparent noun"]
            ):
                state = Polarity.EITHER
            polarity[index] = state
    return polarity
