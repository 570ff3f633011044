"""What every call shares: finding the caller, and turning a refusal into a status."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, Final

import grpc

from arena.contest import refusals
from arena.contest.context import Contest
from arena.contest.rights import Caller
from arena.contest.signing_in import WRONG_SECRET_SECONDS
from arena_engine.errors import ArenaError
from arena_protocol.channels import token_in
from arena_tournaments.store.database import StoreError

Context = grpc.aio.ServicerContext[Any, Any]
POLL_SECONDS: Final = 0.25


class HungUp(ArenaError):
    """The server ended a dialled-in bot's stream, and the bot should not try again."""


_STATUSES: Final[dict[type[ArenaError], grpc.StatusCode]] = {
    refusals.NotSignedIn: grpc.StatusCode.UNAUTHENTICATED,
    refusals.Forbidden: grpc.StatusCode.PERMISSION_DENIED,
    refusals.NotFound: grpc.StatusCode.NOT_FOUND,
    refusals.NotNow: grpc.StatusCode.FAILED_PRECONDITION,
    refusals.NameTaken: grpc.StatusCode.ALREADY_EXISTS,
    refusals.OverLimit: grpc.StatusCode.RESOURCE_EXHAUSTED,
    refusals.TooSlow: grpc.StatusCode.DEADLINE_EXCEEDED,
    StoreError: grpc.StatusCode.RESOURCE_EXHAUSTED,
    HungUp: grpc.StatusCode.ABORTED,
    ArenaError: grpc.StatusCode.INVALID_ARGUMENT,
}


def bearer_token(context: Context) -> str:
    for key, value in context.invocation_metadata() or ():
        if key == "authorization" and isinstance(value, str):
            return token_in(value)
    return ""


@asynccontextmanager
async def calling(contest: Contest, context: Context, is_way_in: bool = False) -> AsyncIterator[Caller]:
    """Checks the call's token, and ends the call with the right status if the block raises an `ArenaError`.

    A private contest refuses a visitor every call but those that are a way in.
    """
    db = contest.db
    try:
        caller = await asyncio.to_thread(Caller.with_token, db, bearer_token(context))
        if contest.is_private and not is_way_in:
            caller.signed_in()
        yield caller
    except ArenaError as error:
        if isinstance(error, refusals.WrongSecret):
            await asyncio.sleep(WRONG_SECRET_SECONDS)
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        # The message must not reveal where the server keeps its files.
        await context.abort(status, str(error).replace(str(db.path), "The server's store")[:2000])


def in_thread(
    method: Callable[[Any, Any, Caller], Any], is_way_in: bool = False
) -> Callable[[Any, Any, Context], Awaitable[Any]]:
    """Makes a unary call of a plain method that takes the caller, and may wait for the disk."""

    async def call(service: Any, request: Any, context: Context) -> Any:
        async with calling(service.contest, context, is_way_in) as caller:
            return await asyncio.to_thread(method, service, request, caller)

    return call


# For a call that tells a visitor no name and no result, and that they need in order to join.
way_in: Final = partial(in_thread, is_way_in=True)
