"""Puts a server together, and runs it until it is told to stop."""

import asyncio
import logging
import re
import shlex
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from functools import partial
from typing import Final

import grpc

from arena.client.addresses import Address
from arena.contest import access_codes, accounts, erasure, versions
from arena.contest.context import Contest
from arena.contest.own_bot_games import OwnBotGames
from arena.contest.running import RunningContest
from arena.contest.uploads import Uploads
from arena.rpc.services import add_services, report_health
from arena.server.config import Config
from arena.server.dialled_in import DialledInBots
from arena.server.job_runner import JobRunner
from arena.server.listeners import bind_grpc, listen, serving_pages
from arena.server.own_bot_moves import OwnBotMoves
from arena.server.visitor_limits import VisitorCalls
from arena.web import create_app
from arena.web.base_path import FIRST_FOLDERS
from arena_engine.errors import ArenaError, quoted
from arena_protocol.channels import KEEPALIVE_OPTIONS, SERVER_OPTIONS
from arena_tournaments.bot_files import local_bots, one_file
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.sandbox.sandbox import Sandbox
from arena_tournaments.store import ladder, tournaments
from arena_tournaments.store.database import Database, StoreError
from arena_tournaments.store.refitter import Refitter

_REVIEW_SECONDS: Final = 1.0
_REFIT_SECONDS: Final = 1.0
log = logging.getLogger("arena")


async def serve(db: Database, config: Config, announce: Callable[[Address, Address | None], None]) -> None:
    """`announce` gets the gRPC and web addresses once both answer."""
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    with ExitStack() as stack:
        stack.enter_context(
            db.exclusively(tournaments.SERVER_LOCK, f"Another server is using the data folder {db.folder}.")
        )
        server = grpc.aio.server(options=SERVER_OPTIONS + KEEPALIVE_OPTIONS, interceptors=[VisitorCalls()])
        address = bind_grpc(server, config.grpc, config.tls)
        web_socket = stack.enter_context(listen(config.web, "--web")) if config.web else None
        problem = _sandbox_problem(db, config)
        events = ladder.open_ladder(db, config.setups, config.house, config.limits)
        dialled_in = DialledInBots()
        runner = JobRunner(db, config, events, dialled_in)
        try:
            contest = Contest(
                db,
                config.setups,
                config.limits,
                _house_bot,
                config.sandbox is not None,
                problem,
                dialled_in,
                runner.wake,
                web_socket is not None,
                config.challenges_per_hour,
                allows_requirements=config.allows_requirements,
                is_private=config.is_private,
                workload=runner.workload,
            )
            uploads = Uploads(contest, config.uploads_per_hour)
            uploads.clear_leftovers()
            try:
                await asyncio.to_thread(erasure.finish, db)
            except StoreError as error:
                log.error("An erasure is unfinished, and will be tried again at the next start: %s", error)
            moves = stack.enter_context(closing(OwnBotMoves(config.sandbox, config.limits)))
            games = stack.enter_context(closing(OwnBotGames(contest, moves.choose)))
            languages = await asyncio.to_thread(one_file.available)
            running = RunningContest(contest, uploads, games, languages, address.port, config.tls is not None)
            serve_stream = partial(dialled_in.serve, runner.wake)
            checks = add_services(server, running, config.sandbox or Sandbox(), serve_stream)
            await asyncio.wrap_future(runner.started)
            stack.enter_context(Refitter(db, lambda: tournaments.names(db), _REFIT_SECONDS))
            web = (
                stack.enter_context(serving_pages(create_app(db, running, config.base_path), web_socket, config.tls))
                if web_socket
                else None
            )
            if web:
                with suppress(StoreError):
                    access_codes.note_listening_url(db, _url_of(web, config.tls is not None), config.base_path)
            await report_health(checks, not runner.trouble)
            await server.start()
            if not accounts.has_organiser(db):
                command = f"arena token add NAME --organiser --data {shlex.quote(str(db.folder))}"
                log.info("To start tournaments, make yourself a token: %s", command)
            announce(address, web)
            while not stop.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), _REVIEW_SECONDS)
                await report_health(checks, not runner.trouble)
                with suppress(StoreError):
                    await dialled_in.review(db)
        finally:
            # Play stops first, so that no dialled-in bot gets a fault for the shutdown.
            await asyncio.to_thread(runner.stop)
            await server.stop(None)


def valid_base_path(text: str) -> str:
    """With a slash before it and none after, or empty."""
    parts = [part for part in text.strip().split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise ArenaError(f"--base-path {quoted(text)} is not a path. Use letters, digits, - and _, as in /cs188.")
    if parts and parts[0] in FIRST_FOLDERS:
        raise ArenaError(f"--base-path cannot begin with /{parts[0]}, where some of the pages are. Choose another.")
    return "".join(f"/{part}" for part in parts)


def _url_of(pages: Address, has_tls: bool) -> str:
    if pages.host in ("0.0.0.0", "::"):
        pages = pages._replace(host=socket.gethostname())
    return f"{'https' if has_tls else 'http'}://{pages}"


def _house_bot(spec: str) -> Entrant | None:
    return local_bots.checked_house_entrant(spec) if local_bots.is_house_name(spec) else None


def _sandbox_problem(db: Database, config: Config) -> str | None:
    if config.sandbox is None:
        log.warning("Uploaded bots run with no sandbox: each can do all that this user can.")
        return None
    config.sandbox.packages()
    if problem := config.sandbox.problem():
        if versions.has_live_uploads(db):
            # They would all fail to start, and lose their ratings for it.
            raise ArenaError(f"{problem} The uploaded bots cannot play without it, unless you give --no-sandbox.")
        log.warning("Uploads will be refused. %s Mend that, or give --no-sandbox.", problem)
    return problem
