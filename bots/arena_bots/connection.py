"""The play stream from a bot's side, as bytes."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from queue import SimpleQueue
from typing import Final, Protocol

from arena_protocol.channels import ADDRESS_VARIABLE, PLAY_METHOD, TOKEN_VARIABLE, StreamBroke, bearer, open_channel

USAGE_STATUS: Final = 2
_LOCAL: Final = "unix://"
_SEND_SECONDS: Final = 1.0


class Connection(Protocol):
    def send(self, request: bytes) -> None:
        """Any thread may call it."""

    def responses(self) -> Iterator[bytes]:
        """Raises StreamBroke unless the referee ends the stream."""


def referee_address(bot: str) -> str:
    """Where to connect. A bot that was started by hand has no address, and exits with a hint."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if not address:
        print(
            f"{ADDRESS_VARIABLE} is not set, because the arena starts its bots. Try: arena check {bot}", file=sys.stderr
        )
        sys.exit(USAGE_STATUS)
    return address


@contextmanager
def connected(address: str) -> Iterator[Connection]:
    """A broken stream ends the process."""
    token = os.environ.get(TOKEN_VARIABLE, "")
    try:
        # A bot may have a file of its own that is called h2.py, which hides that library.
        if address.startswith(_LOCAL) and (h2 := find_spec("h2")) and h2.submodule_search_locations:
            from arena_bots.local_connection import LocalConnection

            yield LocalConnection(address.removeprefix(_LOCAL), token)
        else:
            yield _NetworkConnection(address, token)
    except StreamBroke as cause:
        sys.exit(f"The stream to the referee at {address} ended: {cause}")


class _NetworkConnection:
    def __init__(self, address: str, token: str) -> None:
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
                    raise StreamBroke(error.details()) from None

    def _take_requests(self) -> Iterator[bytes]:
        while True:
            request, sent = self._requests.get()
            yield request
            sent.set()
