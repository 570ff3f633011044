"""The bridge for `protocol = "stdio"`: `python -m arena_bots.stdio -- COMMAND...`.

COMMAND reads one PlayResponse per line and writes one PlayRequest per line, both as JSON.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import IO, Any, Final

from google.protobuf import json_format
from google.protobuf.message import Message

from arena_bots.connection import exchange, referee_address
from arena_protocol.channels import ADDRESS_VARIABLE, MAX_MESSAGE_BYTES, TOKEN_VARIABLE
from arena_protocol.v1.play_pb2 import PlayRequest, PlayResponse

EXIT_SECONDS: Final = 2.0
CANNOT_RUN: Final = 127


def to_json(message: Message) -> dict[str, Any]:
    """Protobuf's JSON, made easy to read without a library: zeros and empty lists are there, numbers are numbers."""
    return {
        field.name: _plain(getattr(message, field.name))
        for field in message.DESCRIPTOR.fields
        if not field.has_presence or message.HasField(field.name)
    }


def _plain(value: Any) -> Any:
    if isinstance(value, int | str):
        return value
    if isinstance(value, Message):
        return to_json(value)
    if isinstance(value, Mapping):
        return dict(sorted(value.items()))
    return [_plain(item) for item in value]


def from_json(line: bytes) -> PlayRequest:
    """The request on one line of the bot's output. A ValueError says what is wrong with it."""
    if len(line) > MAX_MESSAGE_BYTES:
        raise ValueError(f"it is longer than {MAX_MESSAGE_BYTES} bytes")
    try:
        return json_format.Parse(line.decode(errors="replace"), PlayRequest())
    except json_format.ParseError as error:
        raise ValueError(" ".join(str(error).split())[:300]) from None


class Bridge:
    """One child process, joined to one play stream."""

    def __init__(self, command: list[str]) -> None:
        environment = {key: value for key, value in os.environ.items() if key not in (ADDRESS_VARIABLE, TOKEN_VARIABLE)}
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        assert self._child.stdin and self._child.stdout
        self._to_child: IO[bytes] = self._child.stdin
        self._from_child: IO[bytes] = self._child.stdout

    def play(self, address: str) -> int:
        """Relays until either side ends. Returns the exit status to pass on."""
        try:
            with suppress(BrokenPipeError):
                for response in exchange(address, self._requests()):
                    line = json.dumps(to_json(PlayResponse.FromString(response)), separators=(",", ":"))
                    self._to_child.write(f"{line}\n".encode())
                    self._to_child.flush()
        finally:
            status = self._stop_child()
        return status

    def _requests(self) -> Iterator[bytes]:
        while line := self._from_child.readline(MAX_MESSAGE_BYTES + 1):
            if not line.lstrip().startswith(b"{"):  # a debugging print on the wrong stream is not worth a match
                sys.stderr.buffer.write(line)
                sys.stderr.buffer.flush()
                continue
            try:
                yield from_json(line).SerializeToString()
            except ValueError as error:
                print(f"The bot wrote {line.strip()[:200]!r}, which is not a PlayRequest: {error}", file=sys.stderr)
                self._child.kill()
                os._exit(1)
        # This is gRPC's thread, and every answer has left. The main thread may be waiting for the referee.
        os._exit(self._stop_child())

    def _stop_child(self) -> int:
        with suppress(BrokenPipeError):
            self._to_child.close()
        try:
            status = self._child.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
            return 0
        return status if status >= 0 else 128 - status  # as a shell reports a signal


def main(arguments: list[str]) -> int:
    command = arguments[1:] if arguments[:1] == ["--"] else arguments
    if not command:
        print("Usage: python -m arena_bots.stdio -- COMMAND...", file=sys.stderr)
        return 2
    address = referee_address(".")
    try:
        bridge = Bridge(command)
    except OSError as error:
        print(f"Cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    return bridge.play(address)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
