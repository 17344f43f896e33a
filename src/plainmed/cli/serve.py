"""Serve the web page and the HTTP API."""

import argparse
import os

from plainmed.cli.console import tell
from plainmed.cli.models import add_model_options, make_simplifier
from plainmed.errors import InputError

_SHORTEST_TOKEN = 16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="any address but loopback needs a token in PLAINMED_TOKEN")
    add_model_options(parser)


def run(options: argparse.Namespace) -> int:
    from plainmed.web.app import create_app
    from plainmed.web.guard import LOOPBACK
    from plainmed.web.server import Server

    host, token = options.host, os.environ.get("PLAINMED_TOKEN") or None
    if (token or host not in LOOPBACK) and len(token or "") < _SHORTEST_TOKEN:
        raise InputError(f"Serving on {host} needs a token of at least {_SHORTEST_TOKEN} characters in PLAINMED_TOKEN.")
    server, simplifier = Server(host, options.port), make_simplifier(options)
    if not options.endpoint:
        simplifier.simplify("The patient has intermittent dyspnea.")  # loads the model before the first visitor
    tell(f"plainmed is ready at {server.address}/{'#token=YOUR_TOKEN' * bool(token)}")
    server.run(create_app(simplifier, token))
    return 0
