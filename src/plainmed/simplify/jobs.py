"""A segment on its way through the pipeline."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from plainmed.runtime.persona import Persona
from plainmed.runtime.prompt import Prompt, build_prompt
from plainmed.simplify.fallback import can_swap, rewrite_by_rule
from plainmed.text.clauses import shares_scope, split_clauses
from plainmed.text.document import Role
from plainmed.text.entries import Use
from plainmed.text.glossary import Glossary, Term
from plainmed.text.medicines import full_name
from plainmed.text.readability import count_sentences
from plainmed.text.shorthand import WrittenOut, write_out

_PLAIN_WORDS, _PLAIN_GRADE = 16, 9.0
_FEWEST_WORDS = 4  # on less, the model has too little to go on and invents the rest
_RUN_ON_WORDS = 7
_SHORT_MEANING = 4  # words
_UNCLEAR_NUMBERS = re.compile(r"\d [-–] \d|\d ?(?:mg)? ?-?> ?\d")  # a range, a label or a change


def _is_hinted(term: Term) -> bool:
    """Left to the rules are a name that must stay, such as pneumonia, and a medicine's full name."""
    is_known_name = term.use == Use.EXPLAIN and " " not in term.text and not term.is_rare
    return term.is_replaceable and not is_known_name and term.meaning != full_name(term.text.lower())


def _fits_in(term: Term) -> bool:
    """A long meaning is hard to put in a name's place, and "a water pill" names only its kind."""
    words = term.meaning.split()
    return term.use != Use.EXPLAIN or (len(words) <= _SHORT_MEANING and words[0] not in ("a", "an", "the"))


@dataclass(eq=False)
class Job:
    source: str
    headings: tuple[str, ...]
    glossary: Glossary
    role: Role = Role.SENTENCE
    personas: frozenset[Persona] = frozenset({Persona.PLAIN})
    rewrite: str | None = None  # set only to text that passed the check
    rejected: list[str] = field(default_factory=list)
    tried: set[str] = field(default_factory=set)

    @property
    def context(self) -> str:
        return " ".join(self.headings)

    @property
    def heading(self) -> str:
        """The nearest, which is all that the model sees."""
        return "".join(self.headings[-1:])

    def _keeps(self, term: Term) -> bool:
        """For `explain`, medical names stay; ordinary hard words still go."""
        return Persona.EXPLAIN in self.personas and term.is_medical

    @cached_property
    def written(self) -> WrittenOut:
        return write_out(self.source)

    @cached_property
    def terms(self) -> list[Term]:
        """Their spans are in the written-out text."""
        return self.glossary.find(self.written.text, self.context)

    @cached_property
    def prompt(self) -> Prompt:
        hints = [(term.span, term.meaning) for term in self.terms if _is_hinted(term)]
        return build_prompt(self.written.text, hints, self.heading)

    @cached_property
    def swaps(self) -> list[Term]:
        """The terms that a meaning may replace."""
        return [t for t in self.terms if can_swap(self.written.text, t) and not self._keeps(t)]

    def names_behind(self, swaps: list[Term]) -> list[Term]:
        """The hard names that shorthand stands for, as AF does for atrial fibrillation. They need explaining too."""
        return [
            replace(name, span=term.span)
            for term in swaps
            for name in self.glossary.find(term.meaning)
            if name.text == term.meaning and name.use in (Use.EXPLAIN, Use.NAME)
        ]

    @cached_property
    def swapped(self) -> str:
        """The fallback's wording, without its definitions."""
        return rewrite_by_rule(self.written.text, self.swaps, [])

    @cached_property
    def literal_prompt(self) -> Prompt:
        """With only short meanings to work in, the model keeps the hard names and mends the grammar."""
        own = {t.headword for t in self.terms if _is_hinted(t) and _fits_in(t) and not self._keeps(t)}
        hints = [(t.span, t.meaning) for t in self.glossary.find(self.swapped, self.context) if t.headword in own]
        return build_prompt(self.swapped, hints, self.heading, literal=True)

    @cached_property
    def bare_prompt(self) -> Prompt:
        """The literal try with no meanings at all, since a meaning that fits badly is its commonest fault."""
        return build_prompt(self.swapped, [], self.heading, literal=True)

    @cached_property
    def needs_model(self) -> bool:
        counts = count_sentences([self.written.text])
        if self.role not in (Role.SENTENCE, Role.ITEM) or counts.words < _FEWEST_WORDS:
            return False
        if self.source.islower() and counts.words > _RUN_ON_WORDS and not re.search(r"[,;:]|\.(?!\d)", self.source):
            return False  # where its steps begin and end would be the model's guess
        if shares_scope(self.source) or _UNCLEAR_NUMBERS.search(self.source):
            return False  # any rewrite would have to choose one reading
        has_terms = any(term.use not in (Use.AMBIGUOUS, Use.FAMILIAR) for term in self.terms)
        is_dense = counts.words > _PLAIN_WORDS or (counts.grade > _PLAIN_GRADE and counts.long_words > 1)
        return has_terms or is_dense or bool(self.written.edits) or ";" in self.source

    def clauses(self) -> list["Job"]:
        """The independent clauses as sentences of their own, if there are several."""
        parts = split_clauses(self.source)
        return [Job(part, self.headings, self.glossary) for part in parts] if parts[1:] else []
