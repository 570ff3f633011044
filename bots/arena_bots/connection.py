"""The play stream from a bot's side, as bytes."""

import os
import sys
from collections.abc import Iterator

import grpc

from arena_protocol.channels import ADDRESS_VARIABLE, TOKEN_VARIABLE, bearer, open_channel

PLAY_METHOD = "/arena_protocol.v1.PlayService/Play"
USAGE_STATUS = 2


def referee_address(bot: str) -> str:
    """Where to connect. A bot that was started by hand has no address, and exits with a hint."""
    address = os.environ.get(ADDRESS_VARIABLE)
    if not address:
        print(
            f"{ADDRESS_VARIABLE} is not set, because the arena starts its bots. Try: arena check {bot}", file=sys.stderr
        )
        sys.exit(USAGE_STATUS)
    return address


def exchange(address: str, requests: Iterator[bytes]) -> Iterator[bytes]:
    """Sends `requests` from another thread and yields the responses. A broken stream ends the process."""
    with open_channel(address) as channel:
        play: grpc.StreamStreamMultiCallable[bytes, bytes] = channel.stream_stream(PLAY_METHOD)
        try:
            yield from play(requests, metadata=bearer(os.environ.get(TOKEN_VARIABLE, "")))
        except grpc.RpcError as error:
            if error.code() is not grpc.StatusCode.CANCELLED:
                sys.exit(f"The stream to the referee at {address} ended: {error.details()}")
