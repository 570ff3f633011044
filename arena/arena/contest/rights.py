"""Who is asking, and what they may do and read."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Self

from arena.contest import accounts
from arena.contest.names import BotName, no_such_bot, valid_name
from arena.contest.refusals import Forbidden, NotSignedIn, WrongSecret
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.store import versions
from arena_tournaments.store.database import Database
from arena_tournaments.store.people import Person, Role


@dataclass(frozen=True)
class Caller:
    """The holder of a valid token or session, or a visitor who sent none."""

    person: Person | None

    @classmethod
    def with_token(cls, db: Database, token: str) -> Self:
        person = accounts.holder_of(db, token) if token else None
        if token and person is None:
            raise WrongSecret("That token is unknown or revoked. Ask the organiser for one.")
        return cls(person)

    @property
    def team(self) -> str | None:
        return self.person.team if self.person else None

    @property
    def is_organiser(self) -> bool:
        return self.person is not None and self.person.organiser

    @property
    def is_staff(self) -> bool:
        return self.person is not None and self.person.is_staff

    def signed_in(self) -> Person:
        if self.person is None:
            raise NotSignedIn("This needs a token. Give --token, or set ARENA_TOKEN.")
        return self.person

    def organiser(self) -> Person:
        if not (person := self.signed_in()).organiser:
            raise Forbidden("Only the organiser may do that.")
        return person

    def staff(self) -> Person:
        if not (person := self.signed_in()).is_staff:
            raise Forbidden("Only the organiser and the assistants may do that.")
        return person

    def own_team(self, db: Database, name: str = "") -> str:
        """The team of this name, if the caller may act for it. With no name, the caller's own."""
        return self._allowed(self.readable_team(db, name), self.acts_for)

    def readable_team(self, db: Database, name: str = "") -> str:
        own = self.signed_in().team
        return accounts.find_team(db, self._allowed(valid_name(name, "a team"), self.may_read)) if name else own

    def own_bot(self, db: Database, text: str) -> BotName:
        """The stored bot that `text` names, if the caller may act for its team."""
        return self._bot(db, text, self.acts_for)

    def readable_bot(self, db: Database, text: str) -> BotName:
        return self._bot(db, text, self.may_read)

    def own_new_bot(self, text: str) -> BotName:
        """The name for an upload or a bot that dials in. A final " v3" is part of the name here."""
        name = BotName.parse(text, self.signed_in().team)
        self._allowed(name.owner, self.acts_for)
        return name

    def may_read_faults(self, entrant: Entrant) -> bool:
        """A fault's message can quote the bot's code or output."""
        return self.may_read(entrant.owner)

    def acts_for(self, team: str | None) -> bool:
        return self.person is not None and (self.person.organiser or self.person.team == team)

    def may_read(self, team: str | None) -> bool:
        """Its files, logs and pages."""
        return self.is_staff or self.acts_for(team)

    def knows_of(self, version: versions.Version) -> bool:
        return self.is_organiser or not version.is_hidden

    def _bot(self, db: Database, text: str, may: Callable[[str], bool]) -> BotName:
        name = BotName.look_up(db, text, self.signed_in().team)
        self._allowed(name.owner, may)
        if not self.is_organiser and versions.is_hidden(db, name.bot):
            raise no_such_bot(db, BotName.parse(text, self.signed_in().team))
        return name

    def _allowed(self, team: str, may: Callable[[str], bool]) -> str:
        if not may(team):
            raise Forbidden(f"Only {team} and the organiser may do that.")
        return team


VISITOR: Final = Caller(None)
# A command that opens the data folder itself could read the files anyway, so it has an organiser's rights.
LOCAL_USER: Final = Caller(Person("", "", "", role=Role.ORGANISER))
