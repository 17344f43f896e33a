"""A study's pages. Each rater has a private link, and sees one task at a time."""

from pathlib import Path
from urllib.parse import parse_qsl

import anyio
from fastapi import FastAPI, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader

from plainmed.errors import InputError
from plainmed.study.store import Study
from plainmed.study.tasks import find_rater
from plainmed.web.guard import Guard

_HERE = Path(__file__).parent


def create_study_app(study: Study, *, any_host: bool = False) -> FastAPI:
    app = FastAPI(openapi_url=None)
    template = Environment(loader=FileSystemLoader(_HERE / "templates"), autoescape=True).get_template("study.html")

    def respond(token: str, form: dict[str, str] | None) -> Response:
        if (rater := find_rater(study, token)) is None:
            return HTMLResponse(template.render(step="unknown"), 404)
        if form is None:
            return HTMLResponse(template.render(rater.next_page(), form={}))
        try:
            rater.save(form)
        except InputError as error:  # the page comes back with what was typed
            page = rater.next_page()
            is_same = str(page.get("position")) == form.get("position")
            return HTMLResponse(template.render(page, form=form if is_same else {}, error=error), 400)
        return RedirectResponse(f"/r/{token}", 303)

    @app.get("/r/{token}")
    def show(token: str) -> Response:
        return respond(token, None)

    @app.post("/r/{token}")
    async def save(token: str, request: Request) -> Response:
        form = dict(parse_qsl((await request.body()).decode(errors="replace")))
        return await anyio.to_thread.run_sync(respond, token, form)

    app.mount("/static", StaticFiles(directory=_HERE / "static"))
    app.add_middleware(Guard, token=None, any_host=any_host)
    return app
