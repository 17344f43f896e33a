"""The public entry points."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from os import PathLike
from pathlib import Path

from plainmed.facts.documents import check_document
from plainmed.facts.findings import CheckResult
from plainmed.facts.verdict import Judge, Verifier
from plainmed.runtime.folder import GENERATOR, VERIFIER, ModelFolder
from plainmed.runtime.generator import Generator, OnnxGenerator
from plainmed.runtime.persona import parse_personas
from plainmed.runtime.verifier import OnnxVerifier
from plainmed.simplify.candidates import Rewriter
from plainmed.simplify.pipeline import Pipeline
from plainmed.simplify.results import Result, SegmentResult
from plainmed.text.columns import mark_columns
from plainmed.text.document import Document, parse_document
from plainmed.text.entries import read_user_entries
from plainmed.text.glossary import Glossary
from plainmed.text.reading import clean, require_text

File = str | PathLike[str]


@cache
def shipped_verifier() -> Verifier:
    return OnnxVerifier(VERIFIER)


def load_glossary(file: File | None) -> Glossary:
    return Glossary(read_user_entries(Path(file)) if file else ())


def read_document(text: str) -> Document:
    require_text(text)
    return parse_document(mark_columns(clean(text)))


def assemble(document: Document, segments: Iterable[SegmentResult]) -> Result:
    segments = tuple(segments)
    pairs = zip(document.segments, segments, strict=True)
    # Text in another language keeps even its line breaks.
    texts = [
        document.text[slice(*s.span)] if any(f.kind == "language" for f in r.findings) else r.text for s, r in pairs
    ]
    return Result(document.with_texts(texts), segments)


class Simplifier:
    """Rewrites medical text for an older reader. Every sentence that it returns has passed the fact check.

    `glossary` is a CSV file of your own terms. `model` is a folder made by `plainmed train`, or any
    object with a `generate` method. The model loads when a sentence first needs it.
    """

    def __init__(self, glossary: File | None = None, model: File | Generator | None = None) -> None:
        self.glossary = load_glossary(glossary)
        self._model = model
        self._rewriter: Rewriter | None = None
        self._loading = threading.Lock()
        self._pipeline = Pipeline(Judge(self.glossary), self._load)
        if isinstance(model, str | PathLike):
            ModelFolder(Path(model)).read_config()

    def _load(self) -> Rewriter:
        with self._loading:
            if self._rewriter is None:
                model = GENERATOR.path if self._model is None else self._model
                generator = OnnxGenerator(ModelFolder(Path(model))) if isinstance(model, str | PathLike) else model
                self._rewriter = Rewriter(generator, Judge(self.glossary, shipped_verifier()))
            return self._rewriter

    def simplify(self, text: str, personas: Iterable[str] = ()) -> Result:
        return self.simplify_many([text], personas)[0]

    def simplify_many(self, texts: Sequence[str], personas: Iterable[str] = ()) -> list[Result]:
        """The same results as one at a time, sooner."""
        documents = [read_document(text) for text in texts]
        segments = self._pipeline.run(documents, parse_personas(personas))
        return [assemble(document, islice(segments, len(document.segments))) for document in documents]

    def stream(self, document: Document, personas: Iterable[str] = (), size: int = 256) -> Iterator[SegmentResult]:
        """A document's segments as they are ready, worked on `size` at a time."""
        return self._pipeline.run([document], parse_personas(personas), size)


def check(source: str, rewrite: str, glossary: File | Glossary | None = None, context: str = "") -> CheckResult:
    """Whether a rewrite keeps every fact of its source. `context` is a heading that both stand under."""
    glossary = glossary if isinstance(glossary, Glossary) else load_glossary(glossary)
    return check_document(source, rewrite, Judge(glossary, shipped_verifier()), context)
