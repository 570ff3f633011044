"""The play stream from a bot's side, as bytes."""

import os
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Final, NoReturn
from urllib.parse import unquote

from h2 import events

from arena_protocol.calls import CONTENT_TYPE, READ_BYTES, Call, begin_connection
from arena_protocol.channels import (
    ADDRESS_VARIABLE,
    MAX_RESPONSE_BYTES,
    PLAY_METHOD,
    TOKEN_VARIABLE,
    bearer,
    open_channel,
)

USAGE_STATUS: Final = 2
_LOCAL: Final = "unix://"
_SEND_SECONDS: Final = 1.0


def referee_address(bot: str) -> str:
    """Where to connect. A bot that was started by hand has no address, and exits with a hint."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if not address:
        print(
            f"{ADDRESS_VARIABLE} is not set, because the arena starts its bots. Try: arena check {bot}", file=sys.stderr
        )
        sys.exit(USAGE_STATUS)
    return address


def connect(address: str) -> "LocalConnection | NetworkConnection":
    """Any thread may `send` a request. One goes through the `responses`, where a broken stream ends the process."""
    kind = LocalConnection if address.startswith(_LOCAL) else NetworkConnection
    return kind(address, os.environ.get(TOKEN_VARIABLE, ""))


def _broke(address: str, cause: object) -> NoReturn:
    sys.exit(f"The stream to the referee at {address} ended: {cause}")


class LocalConnection:
    """To the referee that started the bot."""

    def __init__(self, address: str, token: str) -> None:
        self._address = address
        self._lock = threading.Lock()
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(address.removeprefix(_LOCAL))
        except OSError as error:
            self._socket.close()
            _broke(address, error.strerror)
        self._http = begin_connection(is_client=True)
        self._call = Call(self._http, self._http.get_next_available_stream_id(), MAX_RESPONSE_BYTES)
        request = {":method": "POST", ":scheme": "http", ":path": PLAY_METHOD, ":authority": "localhost"}
        self._http.send_headers(self._call.id, [*request.items(), CONTENT_TYPE, ("te", "trailers"), *bearer(token)])

    def send(self, request: bytes) -> None:
        with self._lock:
            if self._http.open_outbound_streams:
                self._call.send(request)
                self._write()

    def responses(self) -> Iterator[bytes]:
        with self._socket:
            while True:
                responses: list[bytes] = []
                status = self._read(responses)
                yield from responses
                if status is not None:
                    if status:
                        _broke(self._address, status)
                    return

    def _read(self, responses: list[bytes]) -> str | None:
        """Once the stream has ended, it gives what went wrong, which may be nothing."""
        data = b""
        with suppress(ConnectionError):
            data = self._socket.recv(READ_BYTES)
        if not data:
            return "the referee has gone"
        with self._lock:
            for event in self._http.receive_data(data):
                if isinstance(event, events.DataReceived):
                    responses += self._call.receive(event)
                elif isinstance(event, events.ResponseReceived | events.TrailersReceived) and event.stream_ended:
                    trailers = dict(event.headers)
                    failed = trailers.get(b"grpc-status") != b"0"
                    return unquote(trailers.get(b"grpc-message", b"it failed")) if failed else ""
                elif isinstance(event, events.StreamReset | events.ConnectionTerminated):
                    return ""
            self._call.send_more()
            self._write()
        return None

    def _write(self) -> None:
        if data := self._http.data_to_send():
            with suppress(OSError):  # Reading finds out why.
                self._socket.sendall(data)


class NetworkConnection:
    """To a server that the bot dials itself."""

    def __init__(self, address: str, token: str) -> None:
        self._address = address
        self._requests: SimpleQueue[tuple[bytes, threading.Event]] = SimpleQueue()
        self._channel = open_channel(address)
        play: Callable[..., Iterator[bytes]] = self._channel.stream_stream(PLAY_METHOD)
        self._responses = play(self._take_requests(), metadata=bearer(token))

    def send(self, request: bytes) -> None:
        """It waits until the request has left, since the process may be about to exit."""
        sent = threading.Event()
        self._requests.put((request, sent))
        sent.wait(_SEND_SECONDS)

    def responses(self) -> Iterator[bytes]:
        import grpc  # It would double the start of a local bot.

        with self._channel:
            try:
                yield from self._responses
            except grpc.RpcError as error:
                if error.code() is not grpc.StatusCode.CANCELLED:
                    _broke(self._address, error.details())

    def _take_requests(self) -> Iterator[bytes]:
        while True:
            request, sent = self._requests.get()
            yield request
            sent.set()
