"""The model's view of a sentence, the same in training and in use.

Medicines, long numbers, rare names and symbols are replaced by placeholders, so the model can
only copy them. Each hard term is followed by its meaning in brackets.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from plainmed.text.edits import Edit, edited
from plainmed.text.medicines import find_medicines
from plainmed.text.vocabulary import any_of
from plainmed.text.words import UNKNOWN_WORD, Span, capitalize, tokenize, zipf

Hint = tuple[Span, str]

_PLACEHOLDER = re.compile(r"(?:Drug|Num|Name)\d+")
_LONG_NUMBER = re.compile(r"(?<![\w.])(?:\d+(?:[.,/:-]\d+)+|\d{4,}|\.\d+)")
_CODE_OR_SYMBOL = re.compile(r"\b[A-Za-z]+\d\w*(?:[-/][A-Z]?\d+)*|[\w]*[^A-Za-z0-9 .,;:!?'\"()%/+=&#*$@-]+[\w]*")
_TYPOGRAPHY = str.maketrans("‘’“”–—\n\t\xa0", "''\"\"--   ")
_ARROW, _TYPED_ARROW = "→", "->"  # it carries meaning, so the model reads it
_CONTEXT_WORDS = 12


@dataclass(frozen=True)
class Prompt:
    sentence: str
    shielded: dict[str, str] = field(hash=False)  # placeholder -> what it stands for
    draft: str  # a guess at the output: the sentence with meanings in place of terms
    heading: str = ""
    literal: bool = False  # asks for the source's own words, in short whole sentences

    @property
    def text(self) -> str:
        return "literal: " * self.literal + (f"{self.heading} | " if self.heading else "") + self.sentence

    def restore(self, output: str) -> str | None:
        """The output with its placeholders filled, or None if it made one up."""
        # The input has no other word with a digit in it, so any other is a mangled placeholder.
        if not set(re.findall(r"\b[A-Za-z]+\d+", output)) <= {
            *self.shielded,
            *re.findall(r"\b[A-Za-z]+\d+", self.text),
        }:
            return None

        def fill(match: re.Match[str]) -> str:
            original = self.shielded.get(match[0], match[0])
            opens_sentence = match.start() == 0 or output.endswith(". ", 0, match.start())
            return capitalize(original) if opens_sentence else original

        return re.sub(r"(?<=[a-z\d]) (?=[.,](?: |$))", "", _PLACEHOLDER.sub(fill, output)).strip()

    def shield(self, target: str) -> str:
        """A training target with the same placeholders as the input."""
        return _shielding(self.shielded)(target.translate(_TYPOGRAPHY).replace(_ARROW, _TYPED_ARROW))


def _shielding(shielded: dict[str, str]) -> Callable[[str], str]:
    """What puts these placeholders into a text."""
    if not shielded:
        return lambda text: text
    names = {original.lower(): name for name, original in shielded.items()}
    pattern = re.compile(rf"(?<!\w){any_of(names)}(?!\w|[.,/:]\d)", re.I)
    return lambda text: pattern.sub(lambda match: names[match[0].lower()], text)


def _copy_only(text: str, hints: Sequence[Hint]) -> list[tuple[Span, str]]:
    tokens = tokenize(text)
    hinted = {position for span, _ in hints for position in range(*span)}
    found = [
        ((tokens[start].start, tokens[end - 1].end), "Drug")
        for start, end in find_medicines([token.key for token in tokens])
    ]
    found += [(match.span(), "Name") for match in _CODE_OR_SYMBOL.finditer(text.replace(_ARROW, " "))]
    found += [(match.span(), "Num") for match in _LONG_NUMBER.finditer(text)]
    found += [
        ((token.start, token.end), "Name")
        for token in tokens
        if token.key.isalpha() and token.start not in hinted and zipf(token.key) < UNKNOWN_WORD
    ]
    return sorted(found, key=lambda item: (item[0][0], -item[0][1]))


def build_prompt(text: str, hints: Sequence[Hint], context: str = "", *, literal: bool = False) -> Prompt:
    text = text.translate(_TYPOGRAPHY)
    names: dict[str, str] = {}
    shielded: dict[str, str] = {}
    edits: list[Edit] = []
    done = 0
    for (start, end), kind in _copy_only(text, hints):
        if start < done:
            continue
        original = text[start:end]
        if original.lower() not in names:
            names[original.lower()] = f"{kind}{1 + sum(name.startswith(kind) for name in shielded)}"
            shielded[names[original.lower()]] = original
        # A space keeps "Num1" apart from a unit that was written against it.
        edits.append(((start, end), names[original.lower()] + " " * text[end : end + 1].isalnum()))
        done = end
    edits += [(match.span(), _TYPED_ARROW) for match in re.finditer(_ARROW, text)]
    heading = " ".join(re.findall(r"[a-z0-9'/-]+", context.lower())[:_CONTEXT_WORDS])
    if hints:  # or "diltiazem gtt [diltiazem drip]" would seem to name two medicines
        shield = _shielding(shielded)
        hints = [(span, shield(meaning)) for span, meaning in hints]
    hinted = edited(text, edits + [((end, end), f" [{meaning}]") for (_, end), meaning in hints])
    return Prompt(hinted, shielded, capitalize(edited(text, [*hints, *edits])), heading, literal)
