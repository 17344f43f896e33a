"""Tells text in another language from terse clinical English, by word frequencies.

General language detectors take a line such as "Abd soft, NT" for anything but English.
"""

import re
from collections.abc import Sequence

from wordfreq import zipf_frequency

from plainmed.text.glossary import Glossary
from plainmed.text.medicines import find_medicines
from plainmed.text.shorthand import write_out
from plainmed.text.words import keys, tokenize, zipf

_LANGUAGES = ("es", "fr", "de", "pt", "it", "nl", "pl", "vi", "fil", "tr", "ro", "id", "sv")
_EVERYDAY_ENGLISH = 4.0
_ONLY_ENGLISH = re.compile(r"\b(?:the|and|with|you|your|this|that|take|have|from|daily|every)\b", re.I)
_NOT_LATIN = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff]")


def _is_foreign(text: str, glossary: Glossary) -> bool:
    if 2 * len(_NOT_LATIN.findall(text)) > sum(character.isalpha() for character in text) > 1:
        return True
    tokens = tokenize(text)
    medicines = {index for span in find_medicines([token.key for token in tokens]) for index in range(*span)}
    words = [t.key for i, t in enumerate(tokens) if t.key.isalpha() and len(t.key) > 1 and i not in medicines]
    written = write_out(text).text
    spelled_out = set(keys(written))
    words = [word for word in words if word in spelled_out]  # shorthand is no one's language
    unusual = [word for word in words if zipf(word) < _EVERYDAY_ENGLISH]
    if len(words) < 2 or 3 * len(unusual) < len(words) or len(_ONLY_ENGLISH.findall(text)) > len(words) / 8:
        return False
    english = written.lower()
    for term in glossary.find(written):
        english = english.replace(term.text.lower(), " ") if len(term.text) > 2 else english
    unknown = [word for word in unusual if word in english and len(word) > 2]
    if not unknown:
        return False
    for language in _LANGUAGES:
        leads = {word: zipf_frequency(word, language, wordlist="small") - zipf(word) for word in words}
        native = [word for word in words if leads[word] >= 1]
        if len(native) >= max(2, len(words) / 2) and any(word in unknown for word in native):
            return True
    return False


def mark_foreign(texts: Sequence[str], glossary: Glossary) -> list[bool]:
    """For each segment of a document, whether it is in another language."""
    marks = [_is_foreign(text, glossary) for text in texts]
    if 2 * sum(len(text) for text, mark in zip(texts, marks, strict=True) if mark) > sum(map(len, texts)):
        # Short lines give too little to go on, so they follow their document.
        return [mark or not _ONLY_ENGLISH.search(text) for text, mark in zip(texts, marks, strict=True)]
    return marks
