"""A gRPC server on a unix socket that serves the play stream alone, on the event loop's own thread."""

import asyncio
import time
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Final, cast
from urllib.parse import quote

from h2 import events
from h2.exceptions import H2Error

from arena_protocol.calls import CONTENT_TYPE, READ_BYTES, BadMessage, Call, Headers, begin_connection
from arena_protocol.channels import MAX_MESSAGE_BYTES, PLAY_METHOD, token_in

# gRPC's status codes.
OK: Final = 0
INVALID_ARGUMENT: Final = 3
RESOURCE_EXHAUSTED: Final = 8
UNIMPLEMENTED: Final = 12
UNAUTHENTICATED: Final = 16

_RESPONSE: Final = [(b":status", b"200"), CONTENT_TYPE]
# Clocks stand still while the referee is busy. So once a bot has kept it busy for this long without being written
# to, the bot is read for only a fifth of the time.
_FLOOD_SECONDS: Final = 0.25
_FLOOD_REST: Final = 4

Handler = Callable[["LocalCall"], Coroutine[None, None, None]]


class LocalCall:
    """One bot's stream."""

    def __init__(self, connection: "_Connection", id: int, headers: Headers) -> None:
        self.token = token_in(dict(headers).get(b"authorization", b"").decode(errors="replace"))
        self.is_open = True
        self._connection = connection
        self._call = Call(connection.http, id, MAX_MESSAGE_BYTES)
        self._unread: deque[bytes | None] = deque()
        self._readable = asyncio.Event()
        self._trailers: Headers = []

    async def read(self) -> bytes | None:
        """None once the bot has no more to say."""
        while not self._unread:
            self._readable.clear()
            await self._readable.wait()
        return None if self._unread[0] is None else self._unread.popleft()

    def send(self, message: bytes) -> None:
        if self.is_open and not self._trailers:
            self._call.send(message)
            self._connection.write_asked()

    def end(self, status: int = OK, why: str = "") -> None:
        """What has been written is sent first."""
        if self.is_open and not self._trailers:
            self._trailers = [(b"grpc-status", b"%d" % status), (b"grpc-message", quote(why).encode())]
            self.add(None)
            self.send_more()
            self._connection.write_asked()

    def send_more(self) -> None:
        self._call.send_more()
        if self._trailers and not self._call.unsent:
            http = self._connection.http
            http.send_headers(self._call.id, self._trailers, end_stream=True)
            with suppress(H2Error):  # The bot may have ended its half too.
                http.reset_stream(self._call.id)
            self.drop()

    def take_in(self, event: events.DataReceived) -> None:
        try:
            if not self._trailers:
                self.add(*self._call.receive(event))
        except BadMessage as error:
            self.end(RESOURCE_EXHAUSTED, f"The bot sent {error}.")

    def add(self, *messages: bytes | None) -> None:
        self._unread.extend(messages)
        self._readable.set()

    def drop(self) -> None:
        self.is_open = False
        self._connection.calls.pop(self._call.id, None)
        self.add(None)


class _Connection(asyncio.BufferedProtocol):
    def __init__(self, server: "LocalServer") -> None:
        self.http = begin_connection(is_client=False)
        self.calls: dict[int, LocalCall] = {}
        self._server = server
        self._busy_seconds = 0.0
        self._pauses = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        self._transport.set_write_buffer_limits(2 * MAX_MESSAGE_BYTES)
        self._server.connections.add(self)
        self._write()

    def connection_lost(self, error: Exception | None) -> None:
        self._server.connections.discard(self)
        self._drop_calls()

    def pause_writing(self) -> None:
        """A bot that does not read is not read either, or the replies to its pings would pile up."""
        self._pauses += 1
        self._transport.pause_reading()

    def resume_writing(self) -> None:
        self._pauses -= 1
        if not self._pauses:
            self._transport.resume_reading()

    def get_buffer(self, _hint: int) -> memoryview:
        return self._server.buffer

    def buffer_updated(self, size: int) -> None:
        began = time.perf_counter()
        try:
            self._take_in(self.http.receive_data(self._server.buffer[:size]))
        except H2Error:
            self.close()
            return
        self._write()
        took = time.perf_counter() - began
        self._busy_seconds += took
        if self._busy_seconds > _FLOOD_SECONDS:
            self.pause_writing()
            asyncio.get_running_loop().call_later(_FLOOD_REST * took, self.resume_writing)

    def write_asked(self) -> None:
        self._busy_seconds = 0.0
        self._write()

    def close(self) -> None:
        self._drop_calls()
        self._write()
        self._transport.abort()

    def _take_in(self, happened: list[events.Event]) -> None:
        for event in happened:
            call = self.calls.get(getattr(event, "stream_id", 0))
            if isinstance(event, events.DataReceived) and call:
                call.take_in(event)
            elif isinstance(event, events.RequestReceived):
                self._begin(event.stream_id, event.headers)
            elif isinstance(event, events.StreamEnded) and call:
                call.add(None)
            elif isinstance(event, events.StreamReset) and call:
                call.drop()
            elif isinstance(event, events.ConnectionTerminated):
                self.close()
        for call in list(self.calls.values()):
            call.send_more()

    def _begin(self, id: int, headers: Headers) -> None:
        self.http.send_headers(id, _RESPONSE)
        call = self.calls[id] = LocalCall(self, id, headers)
        if (b":path", PLAY_METHOD.encode()) in headers:
            self._server.handle(call)
        else:
            call.end(UNIMPLEMENTED, f"The only method here is {PLAY_METHOD}.")

    def _drop_calls(self) -> None:
        for call in list(self.calls.values()):
            call.drop()

    def _write(self) -> None:
        if (data := self.http.data_to_send()) and not self._transport.is_closing():
            self._transport.write(data)


class LocalServer:
    """A call ends when its `handler` returns."""

    def __init__(self, handler: Handler) -> None:
        self.connections: set[_Connection] = set()
        self.buffer = memoryview(bytearray(READ_BYTES))
        self._handler = handler
        self._handling: set[asyncio.Task[None]] = set()
        self._listener: asyncio.Server | None = None

    async def start(self, socket: Path) -> None:
        loop = asyncio.get_running_loop()
        self._listener = await loop.create_unix_server(lambda: _Connection(self), socket, backlog=1024)

    async def stop(self) -> None:
        if self._listener:
            self._listener.close()
        for task in self._handling:
            task.cancel()
        await asyncio.gather(*self._handling, return_exceptions=True)
        for connection in list(self.connections):
            connection.close()
        await asyncio.sleep(0)  # The sockets are closed in the loop's next round.

    def handle(self, call: LocalCall) -> None:
        task = asyncio.create_task(self._handler(call))
        self._handling.add(task)
        task.add_done_callback(self._handling.discard)
        task.add_done_callback(lambda _: call.end())
