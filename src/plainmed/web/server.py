"""Listens on an address, and logs nothing about requests."""

import socket

import uvicorn
from starlette.types import ASGIApp

from plainmed.errors import InputError


class Server:
    def __init__(self, host: str, port: int) -> None:
        is_ipv6 = ":" in host
        try:
            self._listener = socket.create_server((host, port), family=socket.AF_INET6 if is_ipv6 else socket.AF_INET)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}, port {port}. Choose another with --port.") from error
        self.address = f"http://{f'[{host}]' if is_ipv6 else host}:{self._listener.getsockname()[1]}"

    def run(self, app: ASGIApp) -> None:
        config = uvicorn.Config(app, log_level="critical", access_log=False, server_header=False)
        uvicorn.Server(config).run([self._listener])
