"""A tournament as anyone may see it, and with the notes of the reader's own bots.

Pages, JSON routes and the static site all read through this.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import Any, Final

from arena.contest.refusals import NotFound
from arena.contest.rights import VISITOR, Caller
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.matches import PlayedMatch
from arena_tournaments.model.settings import LADDER
from arena_tournaments.ratings.findings import Stage
from arena_tournaments.ratings.table import Table
from arena_tournaments.store import browsing, disqualifications, final_secrets, matches, notes, tables, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, State, Tournament

_FOLDERS: Final = re.compile(r"(?<![\w.…])/(?:[^\s/'\"]+/)+")


@dataclass(frozen=True)
class Bot:
    """An entrant without its files. A hidden one was replaced or retired."""

    id: int
    name: str
    label: str
    version: int | None
    kind: Kind
    owner: str | None
    hidden: bool


class PublicTournament:
    """Make it inside a read transaction, so that its entrants, tables and matches agree."""

    def __init__(self, db: Database, tournament: Tournament, reader: Caller = VISITOR) -> None:
        self._reader = reader
        self.db = db
        self.tournament = tournament
        self._tables: dict[int, Table] = {}

    @cached_property
    def bots(self) -> dict[int, Bot]:
        hidden = tournaments.hidden_entrants(self.db, self.tournament.id)
        return {
            id: Bot(id, each.name, each.label, each.version, each.kind, each.owner, id in hidden)
            for id, each in self._entrants.items()
        }

    @cached_property
    def by_label(self) -> dict[str, Bot]:
        return {bot.label: bot for bot in self.bots.values()}

    @cached_property
    def bracket(self) -> list[Stage]:
        """Empty unless it is a knockout."""
        return tables.bracket_of(self.db, self.tournament.id)

    @cached_property
    def disqualified(self) -> list[str]:
        """The teams whose matches its tables and its lists leave out."""
        return sorted(set(disqualifications.entrants_of(self.db, self.tournament.id).values()))

    @property
    def commitments(self) -> list[str]:
        """Those that a final is dealt from. A ladder shows the one for the next final."""
        if not self.tournament.is_endless:
            return final_secrets.commitments_of(self.db, self.tournament.id)
        return [waiting] if (waiting := final_secrets.next_commitment(self.db)) else []

    @property
    def is_changing(self) -> bool:
        """Whether more results, or a fit of those that are in, may follow."""
        running = self.tournament.state is State.RUNNING
        return running or any(tables.is_stale(self.db, event) for event in self.tournament.events)

    def bot(self, id: int) -> Bot:
        if id not in self.bots:
            raise NotFound("There is no such bot.")
        return self.bots[id]

    def event(self, id: int) -> EventProgress:
        for event in self.tournament.events:
            if event.id == id:
                return event
        raise NotFound("There is no such table.")

    def table(self, event: EventProgress) -> Table:
        """As last fitted: reading never fits."""
        if event.id not in self._tables:
            table = tables.last_fitted(self.db, event)
            rows = [
                row.model_copy(
                    update={"first_fault": self._public_message(self.by_label[row.label].id, row.first_fault)}
                )
                if row.first_fault
                else row
                for row in table.rows
            ]
            self._tables[event.id] = table.model_copy(update={"rows": rows})
        return self._tables[event.id]

    def all_tables(self) -> list[Table]:
        return [self.table(event) for event in self.tournament.events]

    def deal(self, event: EventProgress, number: int) -> list[PlayedMatch]:
        """Every rotation. The store has a deal only once all of them are over."""
        played = matches.of_deal(self.db, event.id, number)
        return [self._as_shown(match) if match.faults or match.notes else match for match in played]

    def match(self, event: EventProgress, deal: int, rotation: int) -> PlayedMatch:
        for match in self.deal(event, deal):
            if match.rotation == rotation:
                return match
        raise NotFound("There is no such match.")

    def record(self, event: EventProgress, deal: int, rotation: int) -> dict[str, Any]:
        key = tournaments.event_key(tournaments.key_of(self.db, self.tournament.id), self.tournament, event)
        return matches.record_of(
            self.match(event, deal, rotation), event, key, self._entrants, self._shows_notes, self.tournament.on_server
        )

    def fault_counts(self, event: EventProgress, bot: Bot) -> list[browsing.FaultCount]:
        left_out = Counter(disqualifications.faults_left_out(self.db, event.id))
        return [
            count._replace(
                times=times, first_message=self._public_message(bot.id, count.first_message) or matches.WITHHELD
            )
            for count in browsing.fault_counts(self.db, event.id, bot.id)
            if (times := count.times - left_out[bot.id, count.kind])
        ]

    def tally(self, event: EventProgress, bot: Bot) -> browsing.Tally:
        tally = browsing.tallies(self.db, event.id).get(bot.id, browsing.Tally())
        return tally._replace(deals=tally.deals - disqualifications.deals_left_out(self.db, event.id).get(bot.id, 0))

    def totals(self, event: EventProgress, bot: Bot) -> list[notes.Total]:
        return notes.totals(self.db, event.id).get(bot.id, []) if self._shows_notes(self._entrants[bot.id]) else []

    def share_cards(self, seats: Iterable[int]) -> bool:
        """Whether the rotations of a deal among these entrants have the same cards."""
        return all(self._entrants[id].can_replay_deals for id in seats)

    @cached_property
    def _entrants(self) -> dict[int, Entrant]:
        return tournaments.entrants(self.db, self.tournament.id)

    def _as_shown(self, match: PlayedMatch) -> PlayedMatch:
        faults = [
            fault._replace(message=self._public_message(match.seats[fault.seat], fault.message) or matches.WITHHELD)
            for fault in match.faults
        ]
        readable = [each for each in match.notes if self._shows_notes(self._entrants[match.seats[each.seat]])]
        return match._replace(faults=faults, notes=readable)

    def _shows_notes(self, entrant: Entrant) -> bool:
        return _is_unowned(entrant) or self._reader.may_read(entrant.owner)

    def _public_message(self, id: int, message: str) -> str | None:
        """A fault's message can quote the bot. An owned bot's is withheld, and any other's paths are cut."""
        entrant = self._entrants[id]
        if not _is_unowned(entrant):
            return None
        # The pattern stops at a space, which the bot's own folder may have in its name.
        if len((folder := PurePath(entrant.source).parent).parts) > 1:
            message = message.replace(str(folder), "…")
        return _FOLDERS.sub("…/", message)


def find(db: Database, id: int | None, caller: Caller = VISITOR) -> PublicTournament | None:
    """The tournament with this id, or with None the ladder."""
    found = browsing.tournament(db, (browsing.id_of(db, LADDER) or 0) if id is None else id)
    return PublicTournament(db, found, caller) if found and (caller.is_organiser or not found.held_back) else None


def latest(db: Database, count: int, before: int | None = None, caller: Caller = VISITOR) -> list[Tournament]:
    """Newest first, from those with an id below `before`."""
    return browsing.latest_tournaments(db, count, before, held_too=caller.is_organiser)


def _is_unowned(entrant: Entrant) -> bool:
    return entrant.owner is None
