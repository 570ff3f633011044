"""Plays a local bot on a server: it relays the bot's stream, and reconnects when the connection drops."""

import asyncio
import secrets
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Final

import grpc

from arena.client.calls import Endpoint
from arena_engine.errors import ArenaError
from arena_protocol.channels import CLIENT_OPTIONS, KEEPALIVE_OPTIONS, PLAY_METHOD
from arena_protocol.v1 import arena_pb2, play_pb2
from arena_protocol.v1.arena_pb2_grpc import ArenaServiceStub
from arena_tournaments.bot_files import BotPackage
from arena_tournaments.model.faults import Failure
from arena_tournaments.referee.local_server import UNAUTHENTICATED, LocalCall, LocalServer
from arena_tournaments.referee.process import kept, own_variables, plain_environment
from arena_tournaments.referee.sockets import PrivateSocket
from arena_tournaments.referee.stream import read_hello

_RETRY_SECONDS: Final = 0.5
_GIVE_UP_SECONDS: Final = 600.0
_TEMPORARY: Final = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED, grpc.StatusCode.INTERNAL)
# The server waits only seconds for a dropped bot, so gRPC must retry quickly.
_OPTIONS: Final = (
    *CLIENT_OPTIONS,
    *KEEPALIVE_OPTIONS,
    ("grpc.initial_reconnect_backoff_ms", 250),
    ("grpc.max_reconnect_backoff_ms", 1000),
)


class BotEnded(Exception):
    """The local bot stopped, or broke the protocol."""


class Relay:
    def __init__(self, package: BotPackage, name: str, endpoint: Endpoint, say: Callable[[str], None]) -> None:
        self.matches = 0
        self._package = package
        self._name = name
        self._endpoint = endpoint
        self._say = say
        self._token = secrets.token_hex(16)
        self._call: grpc.aio.StreamStreamCall[bytes, bytes] | None = None
        self._welcomed = False
        self._leaving = False

    async def run(self) -> None:
        """Returns when the server lets the bot go. The first Ctrl-C asks it to; the second hangs up."""
        loop = asyncio.get_running_loop()
        self._ended: asyncio.Future[None] = loop.create_future()
        self._channel = self._open_channel()
        socket = PrivateSocket()
        server = LocalServer(self._play)
        await server.start(socket.path)
        bot = await asyncio.create_subprocess_exec(
            *kept(self._package.command()),
            cwd=self._package.root,
            env=plain_environment(socket.target, self._token) | own_variables(self._package),
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        exited = asyncio.create_task(bot.wait())
        exited.add_done_callback(lambda _: self._end(BotEnded(f"exited with status {bot.returncode}")))
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self._interrupt)
        try:
            await self._ended
        finally:
            await self._channel.close(None)
            await server.stop()
            await asyncio.wait((exited,), timeout=0.5)
            assert bot.stdin
            bot.stdin.close()
            await exited
            socket.close()

    def _open_channel(self) -> grpc.aio.Channel:
        address, credentials = str(self._endpoint.address), self._endpoint.credentials
        if credentials:
            return grpc.aio.secure_channel(address, credentials, _OPTIONS)
        return grpc.aio.insecure_channel(address, _OPTIONS)

    def _end(self, error: Exception | None = None) -> None:
        if self._ended.done():
            return
        if error:
            self._ended.set_exception(error)
        else:
            self._ended.set_result(None)

    def _interrupt(self) -> None:
        if self._leaving or self._call is None:
            self._end()
            return
        self._leaving = True
        self._say("Finishing the open matches. Ctrl-C again forfeits them.")
        self._goodbye = asyncio.create_task(self._ask_to_leave())

    async def _ask_to_leave(self) -> None:
        stub: Any = ArenaServiceStub(self._channel)
        with suppress(grpc.aio.AioRpcError):
            await stub.Leave(arena_pb2.LeaveRequest(bot=self._name), metadata=self._endpoint.metadata)

    async def _play(self, bot: LocalCall) -> None:
        if not secrets.compare_digest(bot.token.encode(), self._token.encode()):
            bot.end(UNAUTHENTICATED, "Send the token in ARENA_BOT_TOKEN.")
            return
        hello = await read_hello(bot)
        if isinstance(hello, Failure):
            self._end(BotEnded(hello.message))
            return
        hello.name = self._name
        if self._package.games:
            hello.games[:] = [game for game in hello.games if game in self._package.games] or self._package.games
        answers = asyncio.create_task(self._carry_answers(bot))
        try:
            await self._stay_connected(play_pb2.PlayRequest(hello=hello).SerializeToString(), bot)
            self._end()
        except ArenaError as error:
            self._end(error)
        finally:
            answers.cancel()

    async def _stay_connected(self, hello: bytes, bot: LocalCall) -> None:
        give_up = 0.0
        while True:
            call: Any = self._channel.stream_stream(PLAY_METHOD)(metadata=self._endpoint.metadata)
            with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
                await call.write(hello)
                await self._carry_turns(call, bot)
            code, details = await call.code(), await call.details()
            if code is grpc.StatusCode.OK:
                return
            if self._call:
                self._call, give_up = None, time.monotonic() + _GIVE_UP_SECONDS
                if code in _TEMPORARY:
                    self._say("The connection dropped. Trying again.")
            if code not in _TEMPORARY or time.monotonic() > give_up:
                raise self._endpoint.explain(code, details)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _carry_turns(self, call: "grpc.aio.StreamStreamCall[bytes, bytes]", bot: LocalCall) -> None:
        while isinstance(data := await call.read(), bytes):
            if self._call is None:
                self._call = call
                self._say(f"{self._name} is connected. Ctrl-C leaves." if not self._welcomed else "Connected again.")
                if self._leaving:
                    await self._ask_to_leave()
                if self._welcomed:
                    continue  # The bot sees one stream, with one welcome.
                self._welcomed = True
            self.matches += len(play_pb2.PlayResponse.FromString(data).results)
            bot.send(data)

    async def _carry_answers(self, bot: LocalCall) -> None:
        while (data := await bot.read()) is not None:
            # An answer that misses its connection is dropped, and the server asks again.
            with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
                if self._call:
                    await self._call.write(data)
        await asyncio.sleep(2)  # If it is exiting, its status says more.
        self._end(BotEnded("closed its stream"))
