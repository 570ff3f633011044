"""Puts a server together, and runs it until it is told to stop."""

import asyncio
import logging
import shlex
import signal
import socket
import ssl
from collections.abc import Callable
from contextlib import ExitStack, suppress
from importlib.metadata import version
from types import SimpleNamespace
from typing import Final

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from arena.addresses import Address
from arena.server import accounts, registry, uploads
from arena.server.bot_calls import BotCalls
from arena.server.conductor import Conductor
from arena.server.config import Config, Tls
from arena.server.contest_calls import ContestCalls
from arena.server.dial_in_calls import DialInCalls
from arena.server.lobby import Lobby
from arena.server.messages import setup_message
from arena.server.pages import serving_pages
from arena_engine.errors import ArenaError
from arena_protocol.channels import KEEPALIVE_OPTIONS, SERVER_OPTIONS
from arena_protocol.v1 import arena_pb2, arena_pb2_grpc, play_pb2
from arena_tournaments.bot_files import this_platform
from arena_tournaments.dispatch.job import MAX_OPEN_DIALLED_IN
from arena_tournaments.referee.stream import play_handler
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store import ladder, tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.refitter import Refitter

_REVIEW_SECONDS: Final = 1.0
_REFIT_SECONDS: Final = 1.0
_ARENA: Final = arena_pb2.DESCRIPTOR.services_by_name["ArenaService"]
_SERVICES: Final = (_ARENA.full_name, play_pb2.DESCRIPTOR.services_by_name["PlayService"].full_name)
log = logging.getLogger("arena")


async def serve(db: Database, config: Config, announce: Callable[[Address, Address | None], None]) -> None:
    """`announce` gets the gRPC and web addresses once both answer."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    with ExitStack() as stack:
        stack.enter_context(db.exclusively("server", f"Another server is using the data folder {db.folder}."))
        server = grpc.aio.server(options=SERVER_OPTIONS + KEEPALIVE_OPTIONS)
        address = _bind(server, config.grpc, config.tls)
        web_socket = stack.enter_context(_listen(config.web, "--web")) if config.web else None
        problem = _sandbox_problem(db, config)
        events = ladder.open_ladder(db, config.setups, config.house, config.limits)
        incoming = uploads.Uploads(db, config.uploads_per_hour)
        incoming.clear_leftovers()
        info = _describe(config, sandboxed=config.sandbox is not None and problem is None)
        lobby = Lobby()
        conductor = Conductor(db, config, events, lobby)
        try:
            await asyncio.wrap_future(conductor.started)
            dial_in = DialInCalls(db, lobby, conductor.wake)
            bots = BotCalls(db, lobby, incoming, conductor.wake, problem)
            checks = _add_services(server, dial_in, bots, ContestCalls(db, config, lobby, conductor.wake, info))
            stack.enter_context(Refitter(db, lambda: tournaments.names(db), _REFIT_SECONDS))
            web = stack.enter_context(serving_pages(db, web_socket, config.tls)) if web_socket else None
            await _report_health(checks, conductor)
            await server.start()
            if not any(account.organiser and not account.revoked for account in accounts.listed(db)):
                command = f"arena token add NAME --organiser --data {shlex.quote(str(db.folder))}"
                log.info("To start tournaments, make yourself a token: %s", command)
            announce(address, web)
            while not stop.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), _REVIEW_SECONDS)
                await _report_health(checks, conductor)
                with suppress(StoreError):
                    await dial_in.review_guests()
        finally:
            # Play stops first, so that no dialled-in bot is charged for the server's going.
            await asyncio.to_thread(conductor.stop)
            await server.stop(None)


def _listen(address: Address, flag: str) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
        return socket.create_server((address.host, address.port), family=family)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (while")[0]
        raise ArenaError(f"Cannot listen on {address}: {cause}. Give another {flag} HOST:PORT.") from None


def _bind(server: grpc.aio.Server, address: Address, tls: Tls | None) -> Address:
    # gRPC does not say why it cannot listen, and a plain socket does.
    _listen(address, "--grpc").close()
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


def _sandbox_problem(db: Database, config: Config) -> str | None:
    if config.sandbox is None:
        log.warning("Uploaded bots run with no sandbox: each can do all that this user can.")
        return None
    config.sandbox.packages()
    if problem := config.sandbox.problem():
        if registry.versions(db, "kind = 'upload' AND state IN ('active', 'trial')"):
            # They would all fail to start, and lose their ratings for it.
            raise ArenaError(f"{problem} The uploaded bots cannot play without it, unless you give --no-sandbox.")
        log.warning("Uploads will be refused. %s Mend that, or give --no-sandbox.", problem)
    return problem


def _describe(config: Config, sandboxed: bool) -> arena_pb2.GetServerInfoResponse:
    sandbox = config.sandbox or Sandbox()
    limits = {name: value for name, value in sandbox.limits().items() if sandboxed or name.startswith("upload_")}
    return arena_pb2.GetServerInfoResponse(
        version=version("card-arena"),
        platform=this_platform(),
        runtimes=sandbox.runtimes(),
        packages=sandbox.packages(),
        limits={
            **limits,
            "uploads_per_hour": config.uploads_per_hour,
            "stored_bytes_per_owner": uploads.STORED_BYTES_EACH,
            "bots_per_owner": registry.MAX_BOTS_EACH,
            "versions_per_owner": registry.MAX_VERSIONS_EACH,
            "open_matches_dialled_in": MAX_OPEN_DIALLED_IN,
        },
        sandboxed=sandboxed,
        ladder=map(setup_message, config.setups),
        move_time=config.limits.move_time,
        bank=config.limits.bank,
        start_time=config.limits.start_time,
    )


def _add_services(server: grpc.aio.Server, dial_in: DialInCalls, *others: object) -> health.aio.HealthServicer:
    methods = {
        name: getattr(calls, name)
        for calls in (dial_in, *others)
        for name in _ARENA.methods_by_name
        if hasattr(calls, name)
    }
    arena_pb2_grpc.add_ArenaServiceServicer_to_server(SimpleNamespace(**methods), server)  # type: ignore[arg-type]
    server.add_generic_rpc_handlers([play_handler(dial_in.Play)])
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection((*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    return checks


async def _report_health(checks: health.aio.HealthServicer, conductor: Conductor) -> None:
    states = health_pb2.HealthCheckResponse
    for service in ("", *_SERVICES):
        await checks.set(service, states.NOT_SERVING if conductor.trouble else states.SERVING)
