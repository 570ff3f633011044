"""The calls about bots: submitting, listing, retiring, choosing, files and logs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Final

import grpc

from arena.server import accounts, finals, registry
from arena.server.access import Caller, Context, calling, in_thread
from arena.server.errors import Refusal
from arena.server.lobby import Lobby
from arena.server.messages import version_message
from arena.server.registry import BotState, Reference
from arena.server.uploads import Uploads
from arena_engine.errors import ArenaError
from arena_protocol.v1 import arena_pb2 as pb
from arena_tournaments.model.entrants import Kind
from arena_tournaments.model.settings import LADDER
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import read_log

_CHUNK_BYTES: Final = 1 << 20
POLL_SECONDS: Final = 0.25


@dataclass
class BotCalls:
    db: Database
    lobby: Lobby
    uploads: Uploads
    wake: Callable[[], None]
    # Why uploads are refused, if they are.
    sandbox_problem: str | None

    async def SubmitBot(self, requests: AsyncIterator[pb.SubmitBotRequest], context: Context) -> pb.SubmitBotResponse:
        async with calling(self.db, context) as caller:
            account = caller.signed_in()
            first = await anext(requests := aiter(requests), pb.SubmitBotRequest())
            named = caller.own_bot(first.name) if first.name else None
            await asyncio.to_thread(self._check_submission, caller, named)

            async def chunks() -> AsyncIterator[bytes]:
                yield first.chunk
                async for request in requests:
                    yield request.chunk

            try:
                return pb.SubmitBotResponse(
                    version=version_message(await self.uploads.receive(account, named, chunks()))
                )
            finally:
                self.wake()

    def _check_submission(self, caller: Caller, named: Reference | None) -> None:
        """What can be refused before the archive has arrived."""
        if self.sandbox_problem:
            remedy = "The organiser can mend that, or start the server with --no-sandbox."
            raise Refusal(grpc.StatusCode.FAILED_PRECONDITION, f"Uploads are refused. {self.sandbox_problem} {remedy}")
        self._check_open(caller)
        if named:
            if named.version is not None:
                raise ArenaError(f"The server numbers the versions. Name the bot with no @: {named.name}.")
            accounts.find(self.db, named.owner)
            registry.check_room(self.db, named)

    def _check_open(self, caller: Caller) -> None:
        if not caller.signed_in().organiser:
            finals.check_open(self.db)

    async def AwaitTrial(self, request: pb.AwaitTrialRequest, context: Context) -> pb.AwaitTrialResponse:
        async with calling(self.db, context) as caller:
            reference = caller.own_bot(request.bot)
            while (version := await asyncio.to_thread(registry.find, self.db, reference)).state is BotState.TRIAL:
                await asyncio.sleep(2 * POLL_SECONDS)
            reason, output = await asyncio.to_thread(registry.trial_report, self.db, version)
            return pb.AwaitTrialResponse(version=version_message(version), reason=reason, output=output)

    @in_thread
    def ListBots(self, request: pb.ListBotsRequest, caller: Caller) -> pb.ListBotsResponse:
        entries, connected = set(finals.entries(self.db)), self.lobby.connected()
        return pb.ListBotsResponse(
            versions=[
                version_message(version, connected, version in entries)
                for version in sorted(registry.versions(self.db), key=lambda version: (version.bot, version.number))
                if request.all_versions or version in entries or version.state in (BotState.ACTIVE, BotState.TRIAL)
            ]
        )

    @in_thread
    def RetireBot(self, request: pb.RetireBotRequest, caller: Caller) -> pb.RetireBotResponse:
        reference = caller.own_bot(request.bot)
        if any(entry.bot == reference.bot for entry in finals.entries(self.db)):
            self._check_open(caller)
        version = registry.retire(self.db, reference)
        self.wake()
        return pb.RetireBotResponse(version=version_message(version))

    @in_thread
    def ChooseBot(self, request: pb.ChooseBotRequest, caller: Caller) -> pb.ChooseBotResponse:
        reference = caller.own_bot(request.bot)
        self._check_open(caller)
        return pb.ChooseBotResponse(version=version_message(finals.choose(self.db, reference), entry=True))

    async def DownloadBot(
        self, request: pb.DownloadBotRequest, context: Context
    ) -> AsyncIterator[pb.DownloadBotResponse]:
        async with calling(self.db, context) as caller:
            version = await asyncio.to_thread(registry.find, self.db, caller.own_bot(request.bot))
            if version.kind is not Kind.UPLOAD:
                raise ArenaError(f"{version.bot} dials in, so the server has no files of it.")
            with self.db.archive(version.digest).open("rb") as archive:
                while chunk := archive.read(_CHUNK_BYTES):
                    yield pb.DownloadBotResponse(chunk=chunk)

    @in_thread
    def GetLogs(self, request: pb.GetLogsRequest, caller: Caller) -> pb.GetLogsResponse:
        reference = caller.own_bot(request.bot)
        version = registry.find(self.db, reference)
        tournament = tournaments.find(self.db, request.tournament or LADDER)
        wanted = version.number if tournament.is_ladder else reference.version
        entrants = tournaments.entrants(self.db, tournament.id).values()
        ids = [entrant.id for entrant in entrants if entrant.name == version.bot and wanted in (None, entrant.version)]
        if not ids and not tournament.is_ladder:
            raise Refusal(grpc.StatusCode.NOT_FOUND, f"{request.bot} did not play in {tournament.name}.")
        text = read_log(self.db, tournament.id, ids[-1]) if ids else ""
        if tournament.is_ladder:
            reason, output = registry.trial_report(self.db, version)
            text = output + (f"[arena] Rejected: {reason}\n" if reason else "") + text
        return pb.GetLogsResponse(text=text)
