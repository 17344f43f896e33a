"""The API's routes."""

import json
from collections.abc import AsyncIterator, Iterator
from dataclasses import asdict
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, Literal

import anyio
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from plainmed.documents.formats import read_bytes
from plainmed.errors import InputError, PlainmedError, TooLargeError
from plainmed.facts.findings import CheckResult
from plainmed.facts.highlights import fact_spans
from plainmed.runtime.persona import Persona
from plainmed.simplify.output import to_bytes
from plainmed.simplify.results import Result, SegmentResult
from plainmed.simplify.simplifier import Simplifier, assemble, check, read_document
from plainmed.text.document import Document
from plainmed.text.grading import GradeReport, grade
from plainmed.text.reading import require_text
from plainmed.web.guard import Guard

_SEGMENTS_A_TURN = 24  # requests take turns at the model, so a long document does not hold up a short one
_SEGMENTS_A_STREAMED_TURN = 8
_MEDIA_TYPES = {"text": "text/plain", "markdown": "text/markdown", "html": "text/html", "json": "application/json"}
_MEDIA_TYPES |= {
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


class TextRequest(BaseModel):
    text: str


class SimplifyRequest(TextRequest):
    personas: list[Persona] = []


class CheckRequest(BaseModel):
    source: str
    rewrite: str
    context: str = ""


class ExportRequest(TextRequest):
    segments: list[SegmentResult]
    format: Literal["text", "markdown", "html", "docx", "pdf", "json"]
    layout: Literal["handout", "review"] = "handout"


def _refusal(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):  # its own reply would echo the text
        first = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}."}, 422)
    status = 413 if isinstance(error, TooLargeError) else 400 if isinstance(error, InputError) else 503
    return JSONResponse({"detail": str(error)}, status)


def create_app(simplifier: Simplifier, token: str | None = None) -> FastAPI:
    # The interactive documentation is off, since it loads scripts from another host.
    app = FastAPI(title="plainmed", version=version("plainmed"), docs_url=None, redoc_url=None)
    app.add_exception_handler(PlainmedError, _refusal)
    app.add_exception_handler(RequestValidationError, _refusal)
    model = anyio.CapacityLimiter(1)  # first come, first served
    glossary = simplifier.glossary

    async def in_turns(document: Document, personas: list[Persona], size: int) -> AsyncIterator[list[SegmentResult]]:
        segments: Iterator[SegmentResult] = simplifier.stream(document, personas, size)
        for _ in range(0, len(document.segments), size):
            yield await anyio.to_thread.run_sync(lambda: list(islice(segments, size)), limiter=model)

    @app.get("/api/health")
    async def health() -> dict[str, str]:
        return {"status": "ok", "version": app.version}

    @app.post("/api/simplify")
    async def simplify(body: SimplifyRequest, request: Request) -> Result:
        document = await anyio.to_thread.run_sync(read_document, body.text)
        segments: list[SegmentResult] = []
        async for turn in in_turns(document, body.personas, _SEGMENTS_A_TURN):
            segments += turn
            if await request.is_disconnected():
                raise InputError("The client left.")
        return assemble(document, segments)

    @app.post("/api/simplify/stream")
    async def simplify_stream(body: SimplifyRequest) -> StreamingResponse:
        """JSON Lines: `total`, then each `segment` with the spans of its facts, then the whole `text` or an `error`."""
        document = await anyio.to_thread.run_sync(read_document, body.text)

        async def events() -> AsyncIterator[dict[str, Any]]:
            yield {"total": len(document.segments)}
            done: list[SegmentResult] = []
            try:
                async for turn in in_turns(document, body.personas, _SEGMENTS_A_STREAMED_TURN):
                    for segment in turn:
                        facts = {
                            "source": fact_spans(segment.source, glossary),
                            "text": fact_spans(segment.text, glossary),
                        }
                        yield {"segment": asdict(segment), "facts": facts}
                    done += turn
                yield {"text": assemble(document, done).text}
            except PlainmedError as error:
                yield {"error": str(error)}

        return StreamingResponse(
            (json.dumps(event) + "\n" async for event in events()), media_type="application/x-ndjson"
        )

    @app.post("/api/check")
    def check_rewrite(body: CheckRequest) -> CheckResult:
        return check(body.source, body.rewrite, glossary, body.context)

    @app.post("/api/grade")
    def grade_text(body: TextRequest) -> GradeReport:
        return grade(body.text, glossary)

    @app.post("/api/read")
    async def read(request: Request, extension: str = ".txt") -> dict[str, Any]:
        """The body is a file's bytes. The reply has its `text`, and `notices` about what could not be read."""
        extracted = await anyio.to_thread.run_sync(read_bytes, await request.body(), extension)
        require_text(extracted.text, "The file")
        return extracted._asdict()

    @app.post("/api/export")
    def export(body: ExportRequest) -> Response:
        """Lays out the segments that simplifying `text` gave, with any edits, as a file."""
        document = read_document(body.text)
        if [segment.source for segment in body.segments] != [segment.text for segment in document.segments]:
            raise InputError("These segments do not belong to this text.")
        data = to_bytes(document, assemble(document, body.segments), body.format, body.layout)
        return Response(data, media_type=_MEDIA_TYPES[body.format], headers={"Content-Disposition": "attachment"})

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "static", html=True))
    app.add_middleware(Guard, token=token)
    return app
