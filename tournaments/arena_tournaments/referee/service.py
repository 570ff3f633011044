"""The play service on a private unix socket, for the bots that one worker starts."""

import asyncio
import secrets

import grpc

from arena_protocol.channels import SERVER_OPTIONS
from arena_tournaments.model.faults import Failure
from arena_tournaments.referee.sockets import PrivateSocket
from arena_tournaments.referee.stream import PlayContext, Stream, bearer_token, play_handler, read_hello


class PlayService:
    def __init__(self) -> None:
        self.socket = PrivateSocket()
        self._expected: dict[str, asyncio.Future[Stream | Failure]] = {}
        self._server = grpc.aio.server(handlers=[play_handler(self._play)], options=SERVER_OPTIONS)
        self._server.add_insecure_port(self.socket.target)

    async def start(self) -> None:
        await self._server.start()

    async def stop(self) -> None:
        await self._server.stop(None)
        self.socket.close()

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
