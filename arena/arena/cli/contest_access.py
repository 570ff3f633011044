"""The two ways in which an organiser's command reaches a contest: by its server, or by its data folder."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from arena.contest.rights import Caller
    from arena_tournaments.store.database import Database

Row = TypeVar("Row", bound=tuple[Any, ...])


def call(server: str | None, token: str | None, method: str, **fields: object) -> Any:
    from arena.client.calls import Client

    with Client(server, token) as client:
        return client.ask(method, **fields)


def locally(data: Path, create: bool = False) -> "tuple[Database, Caller]":
    """The store, and the caller who has it."""
    from arena.contest.rights import LOCAL_USER
    from arena_tournaments.store.database import Database

    return Database(data, create), LOCAL_USER


def row_of(kind: type[Row], message: Any) -> Row:
    """A message as the named tuple that has its fields. One that is unset is None."""
    values = {}
    for field in message.DESCRIPTOR.fields:
        value = None if field.has_presence and not message.HasField(field.name) else getattr(message, field.name)
        values[field.name] = list(value or ()) if field.is_repeated else value
    return kind(**values)
