"""A client of an arena server. It uses nothing but the public gRPC calls."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from types import TracebackType
from typing import Any, Final, Self, TypeVar

import grpc

from arena.client.addresses import Address
from arena_engine import Game
from arena_engine.errors import ArenaError, quoted
from arena_engine.general.loading import unpacked
from arena_protocol.channels import bearer, open_channel
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1 import contest_pb2, course_pb2
from arena_protocol.v1.arena_pb2_grpc import ArenaServiceStub
from arena_protocol.v1.contest_pb2_grpc import ContestServiceStub
from arena_protocol.v1.course_pb2_grpc import CourseServiceStub
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.table import Table

CA_VARIABLE: Final = "ARENA_CA"
_SCHEMES: Final = {"grpcs": True, "grpc": False}
_CHUNK_BYTES: Final = 1 << 20
_PATIENCE_SECONDS: Final = 60.0
# How a call ends when a proxy has timed it out, or the server is restarting.
_CUT_OFF: Final = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.INTERNAL, grpc.StatusCode.CANCELLED)

Reply = TypeVar("Reply")


@dataclass(frozen=True)
class Endpoint:
    """A server, and how to reach it."""

    address: Address
    credentials: grpc.ChannelCredentials | None
    metadata: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, server: str | None, token: str | None) -> Self:
        """A token never leaves this machine unencrypted, unless the address begins with grpc://."""
        if not server:
            raise ArenaError("This needs a server. Give --server HOST:PORT, or set ARENA_SERVER.")
        scheme, _, rest = server.strip().rpartition("://")
        if scheme and scheme not in _SCHEMES:
            raise ArenaError(
                f"--server {quoted(server)}: write HOST:PORT, grpcs://HOST:PORT (TLS) or grpc://HOST:PORT."
            )
        address = Address.parse(rest, "--server")
        authority = os.environ.get(CA_VARIABLE)
        secure = _SCHEMES.get(scheme, bool(authority) or not address.is_loopback)
        token = (token or "").strip()
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise ArenaError("That is not a token: it has spaces or unusual characters in it. Copy it again.")
        return cls(address, _credentials(authority) if secure else None, bearer(token) if token else ())

    def explain(self, code: grpc.StatusCode, details: str | None) -> ArenaError:
        """A failed call as one line that is safe to print."""
        details = printable(details or code.name)
        if "status: 413" in details:
            return ArenaError("A proxy before the server refused the upload's size. The organiser can raise its limit.")
        if code is not grpc.StatusCode.UNAVAILABLE:
            return ArenaError(details)
        if "http1.x server" in details:
            return ArenaError(f"{self.address} serves web pages. Give the address that `arena serve` calls Server.")
        if self.credentials:
            hint = f"Set {CA_VARIABLE} to a self-signed certificate, or write grpc://{self.address} for no TLS"
        else:
            hint = f"Is it running? If it uses TLS, write grpcs://{self.address}"
        return ArenaError(f"Cannot reach the server at {self.address} ({details.rpartition(': ')[2]}). {hint}.")


def _credentials(authority: str | None) -> grpc.ChannelCredentials:
    try:
        return grpc.ssl_channel_credentials(Path(authority).read_bytes() if authority else None)
    except OSError as error:
        raise ArenaError(f"{CA_VARIABLE} names {authority}, which cannot be read: {error.strerror}.") from None


def _patiently(call: Callable[[], Iterable[Reply]]) -> Iterator[Reply]:
    """The replies of a call that only waits and reads, and so can be made again whenever it is cut off."""
    reached = time.monotonic()
    while True:
        began = time.monotonic()
        try:
            yield from call()
            return
        except grpc.RpcError as error:
            if time.monotonic() - began > 1:
                reached = time.monotonic()  # It failed only after a wait, so the server was there.
            if error.code() not in _CUT_OFF or time.monotonic() - reached > _PATIENCE_SECONDS:
                raise
            time.sleep(0.5)


class Client:
    """Inside its `with` block, a failed call is an `ArenaError`. Pass `metadata` to each call on `stub`."""

    def __init__(self, server: str | None, token: str | None) -> None:
        self.endpoint = Endpoint.of(server, token)
        self.metadata = self.endpoint.metadata
        self._channel = open_channel(str(self.endpoint.address), self.endpoint.credentials)
        self.stub = ArenaServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._channel.close()
        if isinstance(error, grpc.RpcError):
            raise self.endpoint.explain(error.code(), error.details()) from None

    def ask(self, method: str, **fields: object) -> Any:
        """Makes a call of `ContestService` or `CourseService`, by its name and its request's fields."""
        is_course = hasattr(course_pb2, f"{method}Request")
        messages, stub = (course_pb2, CourseServiceStub) if is_course else (contest_pb2, ContestServiceStub)
        return getattr(stub(self._channel), method)(
            getattr(messages, f"{method}Request")(**fields), metadata=self.metadata
        )

    def game(self, id: str) -> Game:
        """One of the server's general games. Its code runs only if it is played."""
        sent = self.stub.GetGame(pb.GetGameRequest(game=id), metadata=self.metadata)
        return unpacked(sent.description, sent.archive)

    def info(self) -> pb.GetServerInfoResponse:
        return self.stub.GetServerInfo(pb.GetServerInfoRequest(), metadata=self.metadata)

    def submit(self, name: str, archive: bytes, hidden: bool = False) -> pb.BotVersion:
        pieces = (
            pb.SubmitBotRequest(name=name, chunk=archive[at : at + _CHUNK_BYTES], hidden=hidden)
            for at in range(0, len(archive) or 1, _CHUNK_BYTES)
        )
        return self.stub.SubmitBot(pieces, metadata=self.metadata).version

    def await_trial(self, version: pb.BotVersion) -> pb.AwaitTrialResponse:
        request = pb.AwaitTrialRequest(bot=f"{version.bot}@{version.version}")
        (report,) = _patiently(lambda: [self.stub.AwaitTrial(request, metadata=self.metadata)])
        return report

    def entry_of(self, owner: str) -> pb.BotVersion | None:
        """The version that a final would enter for this owner."""
        listed = self.stub.ListBots(pb.ListBotsRequest(), metadata=self.metadata).versions
        return next((each for each in listed if each.entry and each.bot.startswith(f"{owner}/")), None)

    def watch(self, name: str) -> Iterator[pb.Tournament]:
        request = pb.WatchTournamentRequest(name=name)
        self.info()  # A server that is not there at all is no reason to wait.
        reports = _patiently(lambda: self.stub.WatchTournament(request, metadata=self.metadata))
        return (report.tournament for report in reports)

    def tables(self, name: str | None, game: str | None = None) -> list[Table]:
        request = pb.GetRatingsRequest(name=name or "", game=game or "", with_json=True)
        return [
            Table.model_validate_json(table.json)
            for table in self.stub.GetRatings(request, metadata=self.metadata).tables
        ]

    def records(self, name: str, game: str | None = None) -> Iterator[str]:
        for page in self.stub.ExportRecords(
            pb.ExportRecordsRequest(name=name, game=game or ""), metadata=self.metadata
        ):
            yield from page.records
