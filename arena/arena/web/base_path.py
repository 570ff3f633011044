"""Serving the pages under a path, such as /cs188."""

from contextvars import ContextVar
from typing import Final

from starlette.types import ASGIApp, Receive, Scope, Send

# What the pages' own addresses begin with. A base path that did too could not be told from them.
FIRST_FOLDERS: Final = frozenset(
    {"api", "editor", "games", "healthz", "install", "join", "metrics", "sign-in", "sign-out", "staff", "static"}
    | {"team", "tournaments"}
)

# That of the request which is being answered.
BASE_PATH: Final[ContextVar[str]] = ContextVar("base_path", default="")


def under_base_path(app: ASGIApp, base_path: str) -> ASGIApp:
    """A proxy may pass the base path on, or cut it off."""

    async def placed(scope: Scope, receive: Receive, send: Send) -> None:
        if base_path and scope["type"] == "http":
            path = scope["path"]
            rest = path.removeprefix(base_path) if f"{path}/".startswith(f"{base_path}/") else path
            scope = {**scope, "root_path": base_path, "path": base_path + (rest or "/")}
        BASE_PATH.set(base_path)
        await app(scope, receive, send)

    return placed


def own_path(scope: Scope) -> str:
    """A request's path, without the base path."""
    return str(scope["path"].removeprefix(scope.get("root_path", "")))
