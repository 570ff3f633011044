"""The calls about bots: submitting, listing, retiring, choosing, files and logs."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Final

from arena.contest import bots, entries
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.contest.uploads import Uploads
from arena.rpc.calls import POLL_SECONDS, Context, calling, in_thread
from arena.rpc.messages import version_message
from arena_protocol.v1 import arena_pb2 as pb
from arena_protocol.v1 import contest_pb2

_CHUNK_BYTES: Final = 1 << 20


@dataclass
class BotCalls:
    contest: Contest
    uploads: Uploads

    async def SubmitBot(self, requests: AsyncIterator[pb.SubmitBotRequest], context: Context) -> pb.SubmitBotResponse:
        async with calling(self.contest, context) as caller:
            caller.signed_in()  # Before reading, so that a visitor cannot hold the call open.
            first = await anext(requests := aiter(requests), pb.SubmitBotRequest())

            async def chunks() -> AsyncIterator[bytes]:
                yield first.chunk
                async for request in requests:
                    yield request.chunk

            version = await self.uploads.receive(caller, first.name, chunks(), hide=first.hidden)
            return pb.SubmitBotResponse(version=version_message(version))

    async def AwaitTrial(self, request: pb.AwaitTrialRequest, context: Context) -> pb.AwaitTrialResponse:
        async with calling(self.contest, context) as caller:
            db = self.contest.db
            while not (report := await asyncio.to_thread(bots.trial_report, db, caller, request.bot)):
                await asyncio.sleep(2 * POLL_SECONDS)
            version, reason, output = report
            return pb.AwaitTrialResponse(version=version_message(version), reason=reason, output=output)

    @in_thread
    def ListBots(self, request: pb.ListBotsRequest, caller: Caller) -> pb.ListBotsResponse:
        listed = bots.listed(self.contest, caller, request.all_versions)
        return pb.ListBotsResponse(versions=[version_message(*each) for each in listed])

    @in_thread
    def RetireBot(self, request: pb.RetireBotRequest, caller: Caller) -> pb.RetireBotResponse:
        return pb.RetireBotResponse(version=version_message(bots.retire(self.contest, caller, request.bot)))

    @in_thread
    def ChooseBot(self, request: pb.ChooseBotRequest, caller: Caller) -> pb.ChooseBotResponse:
        version = entries.choose(self.contest.db, caller, request.bot)
        return pb.ChooseBotResponse(version=version_message(version, entry=True))

    @in_thread
    def RestoreBot(self, request: contest_pb2.RestoreBotRequest, caller: Caller) -> contest_pb2.RestoreBotResponse:
        version = bots.restore(self.contest, caller, request.bot)
        is_entry = entries.of_team(self.contest.db, version.owner) == version
        return contest_pb2.RestoreBotResponse(version=version_message(version, entry=is_entry))

    @in_thread
    def GetFailedMatch(
        self, request: contest_pb2.GetFailedMatchRequest, caller: Caller
    ) -> contest_pb2.GetFailedMatchResponse:
        match = bots.failed_match(self.contest.db, caller, request.bot)
        return contest_pb2.GetFailedMatchResponse(record=json.dumps(match.record()))

    async def DownloadBot(
        self, request: pb.DownloadBotRequest, context: Context
    ) -> AsyncIterator[pb.DownloadBotResponse]:
        async with calling(self.contest, context) as caller:
            path = await asyncio.to_thread(bots.archive, self.contest.db, caller, request.bot)
            with path.open("rb") as archive:
                while chunk := archive.read(_CHUNK_BYTES):
                    yield pb.DownloadBotResponse(chunk=chunk)

    @in_thread
    def GetLogs(self, request: pb.GetLogsRequest, caller: Caller) -> pb.GetLogsResponse:
        return pb.GetLogsResponse(text=bots.log(self.contest.db, caller, request.bot, request.tournament))
