"""Limits on callers who have no token. They share one allowance, so that together they cannot slow down the rest."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, aclosing
from typing import Any, Final

import grpc
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

CALLS_A_SECOND: Final = 100
PAGES_AT_ONCE: Final = 2
MOST_WAITING: Final = 500
# Calls that take long are spaced out further, so that they take at most about this share of the server's time.
_SHARE: Final = 0.1
_LONGEST_GAP: Final = 0.5
_BUSY: Final = "The server has too many requests with no token. Try again, or use your token."
_TOO_MANY_PAGES: Final = PlainTextResponse("The server is busy. Try again.", 503, {"Retry-After": "5"})


class VisitorCalls(grpc.aio.ServerInterceptor):
    """A call past the rate waits for its turn."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._open = 0
        self._usual_seconds = 0.0
        self._next_at = 0.0

    async def intercept_service(
        self, continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]], details: grpc.HandlerCallDetails
    ) -> Any:
        handler = await continuation(details)
        has_token = any(key == "authorization" for key, _ in details.invocation_metadata or ())
        if handler is None or has_token or details.method.startswith("/grpc."):
            return handler

        async def unary(request: object, context: "grpc.aio.ServicerContext[Any, Any]") -> object:
            await self._admit(context)
            began = time.monotonic()
            try:
                return await handler.unary_unary(request, context)
            finally:
                self._usual_seconds += (time.monotonic() - began - self._usual_seconds) / 10

        async def streamed(request: object, context: "grpc.aio.ServicerContext[Any, Any]") -> None:
            await self._admit(context)
            async with aclosing(handler.unary_stream(request, context)) as replies:
                async for reply in replies:
                    await context.write(reply)

        return handler._replace(
            unary_unary=handler.unary_unary and unary, unary_stream=handler.unary_stream and streamed
        )

    async def _admit(self, context: "grpc.aio.ServicerContext[Any, Any]") -> None:
        if self._open >= MOST_WAITING:
            await context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, _BUSY)
        self._open += 1
        task = asyncio.current_task()
        assert task
        task.add_done_callback(self._leave)
        async with self._turn:
            await asyncio.sleep(self._next_at - time.monotonic())
            gap = min(max(1 / CALLS_A_SECOND, self._usual_seconds / _SHARE), _LONGEST_GAP)
            self._next_at = time.monotonic() + gap

    def _leave(self, _: object) -> None:
        self._open -= 1


def limit_visitors(app: ASGIApp) -> ASGIApp:
    """Makes only a few pages at a time. Signed-in browsers bring a cookie, and have a queue of their own."""
    queues = {has_cookie: _in_turn(app) for has_cookie in (False, True)}

    async def sorting(scope: Scope, receive: Receive, send: Send) -> None:
        is_page = scope.get("method") in ("GET", "HEAD")
        await (queues[any(name == b"cookie" for name, _ in scope["headers"])] if is_page else app)(scope, receive, send)

    return sorting


def _in_turn(app: ASGIApp) -> ASGIApp:
    making, waiting = asyncio.Semaphore(PAGES_AT_ONCE), 0

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal waiting
        if waiting >= MOST_WAITING:
            return await _TOO_MANY_PAGES(scope, receive, send)
        waiting += 1
        try:
            await making.acquire()
        finally:
            waiting -= 1
        with ExitStack() as turn:
            turn.callback(making.release)

            async def send_freely(message: Message) -> None:
                turn.close()  # The page is made, and a slow reader of it holds up nobody.
                await send(message)

            await app(scope, receive, send_freely)

    return limited
