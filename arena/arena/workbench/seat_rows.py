"""Records as a row for each seat, and the seats and records that a filter picks."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import StrEnum
from functools import cache
from typing import Any, Final

from arena_engine import Game
from arena_engine.errors import ArenaError, quoted, suggest
from arena_engine.general.names import OPEN_SPIEL
from arena_engine.records import game_of

COLUMNS: Final = (
    *("game", "players", "options", "match", "deal", "seat", "side", "bot", "version"),
    *("score", "rank", "won", "lost", "fault", "numbers"),
)

Record = Mapping[str, Any]
SeatRow = dict[str, Any]
GameOf = Callable[[Record], Game]


class Outcome(StrEnum):
    """Each is also the column that says whether a seat had it."""

    WON = "won"
    LOST = "lost"
    FAULT = "fault"


def games_from(candidates: Callable[[str], Iterable[Game]]) -> GameOf:
    """Finds each record's game. `candidates` is asked, with its id, only for one that comes from files."""

    @cache
    def find(id: str, digest: str) -> Game:
        return game_of(id, digest, candidates(id) if digest and not id.startswith(OPEN_SPIEL) else ())

    return lambda record: find(record["game"], record.get("digest", ""))


def seat_rows(record: Record, game: Game) -> list[SeatRow]:
    """A seat wins in first place and loses in last, alone or not. If all tie, it does neither."""
    ranks, players = record["ranks"], record["players"]
    sides = game.known_setup(players, record["options"]).sides
    faults = {fault["seat"]: fault["kind"] for fault in record["faults"]}
    numbers: list[dict[str, float]] = [{} for _ in ranks]
    for note in record.get("notes", ()):
        for name, value in note["numbers"].items():
            numbers[note["seat"]][name] = numbers[note["seat"]].get(name, 0.0) + value
    return [
        {
            **{key: record[key] for key in ("game", "players", "options", "match", "deal")},
            "seat": seat,
            "side": sides[seat],
            "bot": record["bots"][seat],
            "version": record["versions"][seat] if "versions" in record else None,
            "score": record["scores"][seat],
            "rank": rank,
            "won": rank == min(ranks) < max(ranks),
            "lost": rank == max(ranks) > min(ranks),
            "fault": faults.get(seat),
            "numbers": numbers[seat],
        }
        for seat, rank in enumerate(ranks)
    ]


def picked(
    records: Iterable[Record], games: GameOf, bot: str | None = None, outcome: Outcome | None = None
) -> Iterator[tuple[Record, list[SeatRow]]]:
    """Each record in which `bot` had that `outcome`, with the seats where it did."""
    seen: set[str] = set()
    for record in records:
        rows = []
        for row in seat_rows(record, games(record)):
            seen |= (names := _names(row))
            if (bot is None or bot in names) and (outcome is None or row[outcome.value]):
                rows.append(row)
        if rows:
            yield record, rows
    if bot is not None and bot not in seen:
        raise ArenaError(f"--bot: {quoted(bot)} played none of these matches. {suggest(bot, sorted(seen))}")


def _names(row: SeatRow) -> set[str]:
    bot, version = row["bot"], row["version"]
    return {bot} if version is None else {bot, f"{bot}@{version}", f"{bot} v{version}"}
