"""Which version was a team's entry at some time. Nothing that the team did later changes the answer."""

from collections import defaultdict
from typing import NamedTuple

from arena_tournaments.store import people
from arena_tournaments.store import versions as stored
from arena_tournaments.store.database import Database
from arena_tournaments.store.versions import BotState, Version


class Entry(NamedTuple):
    version: Version
    submitted: float


class EntryHistory:
    """Of all teams, or of one."""

    def __init__(self, db: Database, team: str | None = None) -> None:
        self._versions: dict[str, list[Version]] = defaultdict(list)
        with db.transaction(writing=False):
            for version in stored.listed(db) if team is None else stored.of_owner(db, team):
                if not version.is_hidden and (version.has_passed or version.state is BotState.TRIAL):
                    self._versions[version.owner].append(version)
            self._choices, self._retirements = people.choices_made(db), stored.retirements(db)

    def entry_at(self, team: str, moment: float, game: str) -> Entry | None:
        """As for a final: the one that it had chosen, or else submitted last. It may still be on trial."""
        choice = next((made for at, made in reversed(self._choices.get(team, ())) if at <= moment), None)
        fit = [
            entry
            for version in self._versions[team]
            if (not version.games or game in version.games) and (entry := self._as_of(version, moment))
        ]
        chosen = [each for each in fit if choice in ((each.version.bot, each.version.number), (each.version.bot, None))]
        return max(chosen or fit, key=lambda entry: entry.submitted, default=None)

    def _as_of(self, version: Version, moment: float) -> Entry | None:
        submitted = max((at for at in version.submissions if at <= moment), default=None)
        retired = self._retirements.get((version.bot, version.number), ())
        if submitted is None or any(submitted <= at <= moment for at in retired):
            return None
        return Entry(version, submitted)
