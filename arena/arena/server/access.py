"""Who may make a call, and how a refusal reaches the caller."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import grpc

from arena.server import accounts
from arena.server.accounts import Account
from arena.server.errors import Refusal, status_of
from arena.server.registry import Reference
from arena_engine.errors import ArenaError
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.referee.stream import bearer_token
from arena_tournaments.store.database import Database

Context = grpc.aio.ServicerContext[Any, Any]


class Caller:
    """The holder of a valid token, or someone who sent none."""

    def __init__(self, account: Account | None) -> None:
        self.account = account

    def signed_in(self) -> Account:
        if self.account is None:
            raise Refusal(grpc.StatusCode.UNAUTHENTICATED, "This needs a token. Give --token, or set ARENA_TOKEN.")
        return self.account

    def organiser(self) -> Account:
        if not (account := self.signed_in()).organiser:
            raise Refusal(grpc.StatusCode.PERMISSION_DENIED, "Only the organiser may do that.")
        return account

    def own_bot(self, name: str) -> Reference:
        account = self.signed_in()
        reference = Reference.parse(name, account.name)
        if not account.acts_for(reference.owner):
            raise Refusal(grpc.StatusCode.PERMISSION_DENIED, f"Only {reference.owner} and the organiser may do that.")
        return reference

    def may_read(self, entrant: Entrant) -> bool:
        return self.account is not None and self.account.acts_for(entrant.owner)


@asynccontextmanager
async def calling(db: Database, context: Context) -> AsyncIterator[Caller]:
    """Checks the call's token, and ends the call with the right status if the block raises an `ArenaError`."""
    try:
        token = bearer_token(context)
        account = await asyncio.to_thread(accounts.holder_of, db, token) if token else None
        if token and account is None:
            raise Refusal(
                grpc.StatusCode.UNAUTHENTICATED, "That token is unknown or revoked. Ask the organiser for one."
            )
        yield Caller(account)
    except ArenaError as error:
        # Callers have no business with where the server keeps its files.
        await context.abort(status_of(error), str(error).replace(str(db.path), "The server's store")[:2000])


def in_thread(method: Callable[[Any, Any, Caller], Any]) -> Callable[[Any, Any, Context], Awaitable[Any]]:
    """Makes a unary call of a plain method that takes the caller, and may wait for the disk."""

    async def call(service: Any, request: Any, context: Context) -> Any:
        async with calling(service.db, context) as caller:
            return await asyncio.to_thread(method, service, request, caller)

    return call
