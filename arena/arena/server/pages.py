"""Serves the web pages on a thread of their own, so that a busy page never delays a dialled-in bot's answer."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from arena.addresses import Address
from arena.server.config import Tls
from arena.web import create_app
from arena_tournaments.store.database import Database


@contextmanager
def serving_pages(db: Database, listener: socket.socket, tls: Tls | None) -> Iterator[Address]:
    config = uvicorn.Config(
        create_app(db),
        log_level="warning",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
        ssl_certfile=tls and str(tls.certificate),
        ssl_keyfile=tls and str(tls.key),
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    try:
        yield Address(*listener.getsockname()[:2])
    finally:
        server.should_exit = True
        thread.join()
