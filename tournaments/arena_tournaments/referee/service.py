"""The play service on a private unix socket, for the bots that one worker starts."""

import asyncio
import secrets

from arena_tournaments.model.faults import Failure
from arena_tournaments.referee.local_server import INVALID_ARGUMENT, UNAUTHENTICATED, LocalCall, LocalServer
from arena_tournaments.referee.sockets import PrivateSocket
from arena_tournaments.referee.stream import Stream, read_hello


class PlayService:
    def __init__(self) -> None:
        self.socket = PrivateSocket()
        self._expected: dict[str, asyncio.Future[Stream | Failure]] = {}
        self._server = LocalServer(self._play)

    async def start(self) -> None:
        await self._server.start(self.socket.path)

    async def stop(self) -> None:
        await self._server.stop()
        self.socket.close()

    def expect(self) -> tuple[str, asyncio.Future[Stream | Failure]]:
        """A token that opens one stream, and that stream once it has said hello. Cancel it to withdraw the token."""
        token = secrets.token_hex(16)
        arrival = self._expected[token] = asyncio.get_running_loop().create_future()
        arrival.add_done_callback(lambda _: self._expected.pop(token))
        return token, arrival

    async def _play(self, call: LocalCall) -> None:
        if (arrival := self._expected.get(call.token)) is None:
            call.end(UNAUTHENTICATED, "Send the metadata `authorization: Bearer $ARENA_BOT_TOKEN`, once.")
            return
        hello = await read_hello(call)
        if arrival.done():
            return
        if isinstance(hello, Failure):
            arrival.set_result(hello)
            call.end(INVALID_ARGUMENT, f"The bot {hello.message}.")
            return
        stream = Stream(call, hello)
        arrival.set_result(stream)
        await stream.serve()
