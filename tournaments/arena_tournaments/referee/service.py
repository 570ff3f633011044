"""The play service on a private unix socket, for the bots that one worker starts."""

import asyncio
import fcntl
import os
import re
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Final

import grpc

from arena_protocol.channels import SERVER_OPTIONS
from arena_tournaments.faults import Failure
from arena_tournaments.referee.stream import PlayContext, Stream, bearer_token, play_handler, read_hello

_PREFIX: Final = "arena-play-"
_SOCKET: Final = "play.sock"


def _sockets_folder() -> Path:
    """A socket's path holds about 100 bytes, and it has to be a valid gRPC target in every language."""
    usual = tempfile.gettempdir()
    return Path(usual if re.fullmatch(r"[\w/.-]{1,60}", usual, re.ASCII) else "/tmp")


def sweep_sockets() -> None:
    """Removes the sockets of workers that have ended. A live one holds a lock on its socket's folder."""
    for socket in _sockets_folder().glob(f"{_PREFIX}*/{_SOCKET}"):
        with suppress(OSError):
            os.close(_lock(socket.parent))
            shutil.rmtree(socket.parent)


def _lock(folder: Path) -> int:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        os.close(descriptor)
        raise
    return descriptor


class PlayService:
    def __init__(self) -> None:
        sweep_sockets()
        self.socket = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=_sockets_folder()), _SOCKET)
        self._lock = _lock(self.socket.parent)
        self._expected: dict[str, asyncio.Future[Stream | Failure]] = {}
        self._server = grpc.aio.server(handlers=[play_handler(self._play)], options=SERVER_OPTIONS)
        self._server.add_insecure_port(f"unix://{self.socket}")

    async def start(self) -> None:
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop(None)
        shutil.rmtree(self.socket.parent, ignore_errors=True)
        os.close(self._lock)

    def expect(self) -> tuple[str, asyncio.Future[Stream | Failure]]:
        """A token that opens one stream, and that stream once it has said hello. Cancel it to withdraw the token."""
        token = secrets.token_hex(16)
        arrival = self._expected[token] = asyncio.get_running_loop().create_future()
        arrival.add_done_callback(lambda _: self._expected.pop(token))
        return token, arrival

    async def _play(self, _requests: object, context: "PlayContext[bytes, bytes]") -> None:
        arrival = self._expected.get(bearer_token(context))
        if arrival is None:
            await context.abort(
                grpc.StatusCode.UNAUTHENTICATED, "Send the metadata `authorization: Bearer $ARENA_BOT_TOKEN`, once."
            )
        hello = await read_hello(context)
        if arrival.done():
            return
        if isinstance(hello, Failure):
            arrival.set_result(hello)
            await context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"The bot {hello.message}.")
        stream = Stream(hello)
        arrival.set_result(stream)
        await stream.serve(context)
