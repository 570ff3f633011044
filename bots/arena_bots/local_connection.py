"""The play stream to the referee that started the bot, with no thread of gRPC's in between."""

import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from h2 import events

from arena_protocol.calls import CONTENT_TYPE, READ_BYTES, Call, begin_connection
from arena_protocol.channels import MAX_RESPONSE_BYTES, PLAY_METHOD, StreamBroke, bearer


class LocalConnection:
    def __init__(self, path: str, token: str) -> None:
        self._lock = threading.Lock()
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(path)
        except OSError as error:
            self._socket.close()
            raise StreamBroke(error.strerror) from None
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
                        raise StreamBroke(status)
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
