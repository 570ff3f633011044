"""A stored tournament's results, as rows."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from arena.api.showing import Report, Rows, html_table
from arena.contest import results
from arena.contest.rights import LOCAL_USER
from arena.review_pages import ReviewPages
from arena.workbench import reviewing
from arena.workbench.seat_rows import Outcome, picked
from arena.workbench.stored_records import records_of
from arena_engine.errors import ArenaError, counted, quoted, suggest
from arena_tournaments.model.text import printable
from arena_tournaments.ratings.table import Table
from arena_tournaments.store import notes, tournaments
from arena_tournaments.store.database import Database


class Tournament:
    """Each call reads the data folder anew, so it follows a tournament that is still being played."""

    name: str

    def __init__(self, name: str, data: Path) -> None:
        self.name = name
        self._data = data.absolute()

    def ratings(self, game: str | None = None) -> Rows:
        """A row for each bot in each game."""
        return Rows(
            {"game": table.game, "players": table.players, "options": table.options, "place": place, **row.model_dump()}
            for table in self._tables(game)
            for row, place in zip(table.rows, table.places(), strict=True)
        )

    def seats(self, game: str | None = None, bot: str | None = None, result: str | None = None) -> Rows:
        """A row for each seat of each match. `result` keeps those that "won", "lost" or had a "fault"."""
        if result not in (None, *Outcome):
            raise ArenaError(f"{quoted(result)} is not a result. {suggest(str(result), list(Outcome))}")
        with records_of(self.name, game, self._data) as (records, games):
            chosen = picked(records, games, bot, Outcome(result) if result else None)
            return Rows(row for _, rows in chosen for row in rows)

    def records(self, game: str | None = None) -> Iterator[dict[str, Any]]:
        """Each match, as `arena export` writes it."""
        with records_of(self.name, game, self._data) as (records, _):
            yield from map(dict, records)

    def totals(self) -> Rows:
        """A row for each number that a bot noted in each game."""
        with self._opened() as (db, stored):
            bots = tournaments.entrants(db, stored.id)
            return Rows(
                {"game": event.setup.game.id, "bot": bots[id].label, **total._asdict(), "mean": total.mean}
                for event in stored.events
                for id, totals in notes.totals(db, event.id).items()
                for total in totals
            )

    def review(
        self, bot: str, game: str | None = None, matches: int = reviewing.MATCHES, sims: int = reviewing.SIMS
    ) -> Report:
        """The bot's costliest moves, as `search` values them."""
        with records_of(self.name, game, self._data) as (records, games):
            review = reviewing.Review(records, games, bot, matches, sims)
            review.run()
        pages = ReviewPages(review, self.name, self._data)
        pages.write()
        facts = pages.summary()
        remarks = ["A cost is in places a match.", *review.obstacles, f"The moves and their replays: {facts['page']}"]
        return Report(facts, pages.words(), html_table(facts["kinds"], f"Review of {bot}", remarks))

    def __repr__(self) -> str:
        lines = [f"Tournament {self.name}"]
        for table in self._tables():
            width = max((len(row.label) for row in table.rows), default=0)
            lines += ["", _caption(table)]
            lines += [f"{row['bot']:{width}}  {'  '.join(_figures(row))}" for row in _glance(table)]
            lines += _remarks(table)
        return "\n".join(map(printable, lines))

    def _repr_html_(self) -> str:
        return "".join(html_table(_glance(table), _caption(table), _remarks(table)) for table in self._tables())

    def _tables(self, game: str | None = None) -> list[Table]:
        with self._opened() as (db, stored):
            return [table for _, table in results.rating_tables(db, LOCAL_USER, stored, game, refit=True)]

    @contextmanager
    def _opened(self) -> Iterator[tuple[Database, tournaments.Tournament]]:
        db = Database(self._data)
        with closing(db.connection):
            yield db, tournaments.find(db, self.name)


def _caption(table: Table) -> str:
    return f"{table.title}: {counted(table.matches, 'match')}"


def _glance(table: Table) -> list[dict[str, Any]]:
    return [
        {
            "bot": row.label,
            "elo": f"{row.elo:.0f}{'?' if row.provisional else ''}",
            "95%": f"±{row.error or 0:.0f}",
            "wins": f"{row.win_rate:.0%}",
            "matches": row.matches,
            "faults": row.faults,
        }
        for row in table.rows
    ]


def _figures(row: dict[str, Any]) -> list[str]:
    return [f"{row['elo']:>5} {row['95%']:5}", f"{row['wins']:>4} wins"]


def _remarks(table: Table) -> list[str]:
    faulty = (row for row in table.rows if row.faults)
    return [*table.notes, *(f"{row.label} had {counted(row.faults, 'fault')}: {row.first_fault}" for row in faulty)]
