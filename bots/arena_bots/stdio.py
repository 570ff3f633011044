"""The bridge for `protocol = "stdio"`: `python -m arena_bots.stdio -- COMMAND...`.

COMMAND reads one PlayResponse per line and writes one PlayRequest per line, both as JSON.
"""

import codecs
import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import IO, Any, Final, NoReturn

from google.protobuf import json_format
from google.protobuf.message import Message

from arena_bots.connection import connected, referee_address
from arena_protocol.channels import ADDRESS_VARIABLE, BROKE_PROTOCOL, MAX_MESSAGE_BYTES, TOKEN_VARIABLE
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
    if isinstance(value, int | float | str):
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
        self._exiting = threading.Lock()

    def play(self, address: str) -> NoReturn:
        """Relays until either side ends, then exits with the child's status."""
        try:
            with connected(address) as connection:
                threading.Thread(target=self._pass_on_requests, args=(connection.send,), daemon=True).start()
                for response in connection.responses():
                    line = json.dumps(to_json(PlayResponse.FromString(response)), separators=(",", ":"))
                    self._to_child.write(f"{line}\n".encode())
                    self._to_child.flush()
        except (BrokenPipeError, ValueError):  # the pipe is closed at one end or the other
            time.sleep(EXIT_SECONDS)  # the other thread exits sooner, once the child's last answers have left
        except SystemExit as broken_stream:
            self._exit(str(broken_stream))
        self._exit()

    def _pass_on_requests(self, send: Callable[[bytes], None]) -> None:
        while line := self._from_child.readline(MAX_MESSAGE_BYTES + 1):
            line = line.removeprefix(codecs.BOM_UTF8)
            if not line.lstrip().startswith(b"{"):  # a stray debugging print should not lose the match
                sys.stderr.buffer.write(line)
                sys.stderr.buffer.flush()
                continue
            try:
                send(from_json(line).SerializeToString())
            except ValueError as error:
                self._exit(f"It wrote {line.strip()[:80]!r}, which is not a PlayRequest: {error}", BROKE_PROTOCOL)
        self._exit()

    def _exit(self, complaint: str = "", failure: int = 1) -> NoReturn:
        """Ends the child and this process, from either thread: the other may be blocked on the child or the referee."""
        self._exiting.acquire()
        if complaint:
            print(complaint, file=sys.stderr, flush=True)
            self._child.kill()
        with suppress(BrokenPipeError):
            self._to_child.close()
        try:
            status = self._child.wait(EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
            status = 0
        os._exit(failure if complaint else status if status >= 0 else 128 - status)  # a signal, as a shell reports it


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
    bridge.play(address)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
