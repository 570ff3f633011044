"""The server's two ports: gRPC's and the pages'."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import grpc
import uvicorn

from arena.client.addresses import Address
from arena.server.config import Tls
from arena.web import create_app
from arena_engine.errors import ArenaError
from arena_tournaments.store.database import Database


def listen(address: Address, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ArenaError(f"Cannot listen on {address}: {cause}. Give another {flag} HOST:PORT.") from None
    # Without this, a reply's body waits 40 ms for its headers to be acknowledged. Connections inherit the option;
    # asyncio would set it only if the socket had been made with IPPROTO_TCP.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def bind_grpc(server: grpc.aio.Server, address: Address, tls: Tls | None) -> Address:
    # gRPC does not say why it cannot listen, and a plain socket does.
    listen(address, "--grpc").close()
    if tls is None:
        return address._replace(port=server.add_insecure_port(str(address)))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(tls.certificate, tls.key, password="")
    except OSError as error:
        cause = (
            "they are not a PEM certificate and its unencrypted key"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise ArenaError(f"--cert {tls.certificate} and --key {tls.key} cannot be used: {cause}.") from None
    credentials = grpc.ssl_server_credentials([(tls.key.read_bytes(), tls.certificate.read_bytes())])
    return address._replace(port=server.add_secure_port(str(address), credentials))


@contextmanager
def serving_pages(db: Database, listener: socket.socket, tls: Tls | None) -> Iterator[Address]:
    """The pages have their own thread, so that a busy page never delays a dialled-in bot's answer."""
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
