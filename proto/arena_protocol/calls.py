"""gRPC calls over an HTTP/2 connection of the `h2` library, with no sockets and no threads.

Between a referee and the bots that it starts, grpcio's threads take a millisecond to pass one batch back and forth,
which is as long as fifty turns take. So both ends of that unix socket speak gRPC through this. Any gRPC library can
be the other end. Networks, with their TLS and keepalives, stay with grpcio.
"""

import zlib
from typing import Final

from h2.config import H2Configuration
from h2.connection import H2Connection
from h2.events import DataReceived
from h2.settings import SettingCodes, Settings

from arena_protocol.channels import MAX_MESSAGE_BYTES

CONTENT_TYPE: Final = (b"content-type", b"application/grpc")
READ_BYTES: Final = 1 << 16
# A message follows one byte that says whether it is compressed, and four of length.
_PREFIX: Final = 5
_WINDOW: Final = 4 * MAX_MESSAGE_BYTES
_GZIP_OR_DEFLATE: Final = 32 + zlib.MAX_WBITS

Headers = list[tuple[bytes, bytes]]


class BadMessage(Exception):
    """It says what the other end sent."""


def begin_connection(is_client: bool) -> H2Connection:
    """Its windows and frames are large, so that a batch goes in one piece."""
    connection = H2Connection(H2Configuration(client_side=is_client, validate_inbound_headers=False))
    large = {SettingCodes.INITIAL_WINDOW_SIZE: _WINDOW, SettingCodes.MAX_FRAME_SIZE: MAX_MESSAGE_BYTES}
    usual = {SettingCodes(code): value for code, value in connection.local_settings.items()}
    connection.local_settings = Settings(is_client, usual | large)
    connection.max_inbound_frame_size = MAX_MESSAGE_BYTES
    connection.initiate_connection()
    connection.increment_flow_control_window(_WINDOW)
    return connection


class Call:
    """The messages of one call, both ways."""

    def __init__(self, connection: H2Connection, id: int, longest: int) -> None:
        self.id = id
        # What the other end has no room for yet.
        self.unsent = bytearray()
        self._connection = connection
        self._longest = longest
        self._unread = bytearray()
        self._unacknowledged = 0

    def send(self, message: bytes) -> None:
        self.unsent += len(message).to_bytes(_PREFIX)
        self.unsent += message
        self.send_more()

    def send_more(self) -> None:
        """Call it whenever the other end may have made room."""
        connection, unsent = self._connection, self.unsent
        while unsent and (room := connection.local_flow_control_window(self.id)) > 0:
            size = min(room, connection.max_outbound_frame_size)
            connection.send_data(self.id, bytes(unsent[:size]))
            del unsent[:size]

    def receive(self, event: DataReceived) -> list[bytes]:
        """The messages that this data completes."""
        self._unacknowledged += event.flow_controlled_length
        if self._unacknowledged > READ_BYTES:
            self._connection.acknowledge_received_data(self._unacknowledged, self.id)
            self._unacknowledged = 0
        unread, messages = self._unread, []
        unread += event.data
        while len(unread) >= _PREFIX:
            end = _PREFIX + self._allowed(int.from_bytes(unread[1:_PREFIX]))
            if len(unread) < end:
                break
            message = bytes(unread[_PREFIX:end])
            messages.append(self._expanded(message) if unread[0] else message)
            del unread[:end]
        return messages

    def _expanded(self, compressed: bytes) -> bytes:
        try:
            message = zlib.decompressobj(_GZIP_OR_DEFLATE).decompress(compressed, self._longest + 1)
        except zlib.error:
            raise BadMessage("a message compressed with neither gzip nor deflate") from None
        self._allowed(len(message))
        return message

    def _allowed(self, size: int) -> int:
        if size > self._longest:
            raise BadMessage(f"a message of more than {self._longest:,} bytes")
        return size
