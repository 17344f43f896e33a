"""Tells when two texts are the same, and which side of a split a text falls on."""

import hashlib
import re
import zlib


def fingerprint(text: str) -> bytes:
    """The same for texts that differ only in case, spacing, punctuation or tokenisation."""
    letters = re.sub(r"-[lr][rs]b-|[\W_]+", "", text.lower())
    return hashlib.blake2b(letters.encode(errors="replace"), digest_size=8).digest()


def is_held_out(source: str, share: float) -> bool:
    """Decided by the text alone, so a source stays on its side as the corpus grows."""
    return zlib.crc32(source.encode()) % 10_000 < share * 10_000
