"""The server's two ports: gRPC's and the pages'."""

import socket
import ssl
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache

import grpc
import uvicorn
from starlette.types import ASGIApp

from arena.client.addresses import Address
from arena.server.config import Tls
from arena.server.visitor_limits import limit_visitors
from arena_engine.errors import ArenaError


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
        served = _key_pair(tls)
    except OSError as error:
        cause = (
            "they are not a PEM certificate and its unencrypted key"
            if isinstance(error, ssl.SSLError)
            else error.strerror
        )
        raise ArenaError(f"--cert {tls.certificate} and --key {tls.key} cannot be used: {cause}.") from None

    def renewed() -> grpc.ServerCertificateConfiguration | None:
        """gRPC asks before each handshake. While only one of the two files is new, the old pair stays."""
        with suppress(OSError):
            return grpc.ssl_server_certificate_configuration([_key_pair(tls)])
        return None

    first = grpc.ssl_server_certificate_configuration([served])
    credentials = grpc.dynamic_ssl_server_credentials(first, renewed)  # type: ignore[arg-type]
    return address._replace(port=server.add_secure_port(str(address), credentials))


def _key_pair(tls: Tls) -> tuple[bytes, bytes]:
    pair = tls.key.read_bytes(), tls.certificate.read_bytes()
    _context_for(tls, pair)
    return pair


@lru_cache(maxsize=1)
def _context_for(tls: Tls, contents: tuple[bytes, bytes]) -> ssl.SSLContext:
    """It is loaded again only when the files' `contents` have changed."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tls.certificate, tls.key, password="")
    return context


def _renewing_context(tls: Tls) -> ssl.SSLContext:
    """Gives each connection to the pages the certificate that is in the files by then."""
    latest = _context_for(tls, _key_pair(tls))

    def choose(connection: ssl.SSLSocket | ssl.SSLObject, name: str | None, _: object) -> None:
        nonlocal latest
        with suppress(OSError):
            latest = _context_for(tls, _key_pair(tls))
        connection.context = latest

    latest.sni_callback = choose
    return latest


@contextmanager
def serving_pages(app: ASGIApp, listener: socket.socket, tls: Tls | None) -> Iterator[Address]:
    """The pages have their own thread, so that a busy page never delays a dialled-in bot's answer."""
    config = uvicorn.Config(
        limit_visitors(app),
        log_level="warning",
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=1,
        ssl_context_factory=(lambda *_: _renewing_context(tls)) if tls else None,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    thread.start()
    try:
        yield Address(*listener.getsockname()[:2])
    finally:
        server.should_exit = True
        thread.join()
