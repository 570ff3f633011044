"""Who is asking, and what they may do and read."""

from dataclasses import dataclass
from typing import Final, Self

from arena.contest import accounts
from arena.contest.names import BotName
from arena.contest.refusals import Forbidden, NotSignedIn
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.store.accounts import Account
from arena_tournaments.store.database import Database


@dataclass(frozen=True)
class Caller:
    """The holder of a valid token, or a visitor who sent none."""

    account: Account | None

    @classmethod
    def with_token(cls, db: Database, token: str) -> Self:
        account = accounts.holder_of(db, token) if token else None
        if token and account is None:
            raise NotSignedIn("That token is unknown or revoked. Ask the organiser for one.")
        return cls(account)

    @property
    def is_organiser(self) -> bool:
        return self.account is not None and self.account.organiser

    def signed_in(self) -> Account:
        if self.account is None:
            raise NotSignedIn("This needs a token. Give --token, or set ARENA_TOKEN.")
        return self.account

    def organiser(self) -> Account:
        if not (account := self.signed_in()).organiser:
            raise Forbidden("Only the organiser may do that.")
        return account

    def own_bot(self, db: Database, text: str) -> BotName:
        """The stored bot that `text` names, if the caller may act for its owner."""
        return self._owned(BotName.look_up(db, text, self.signed_in().name))

    def own_new_bot(self, text: str) -> BotName:
        """The name for an upload or a bot that dials in. A final " v3" is part of the name here."""
        return self._owned(BotName.parse(text, self.signed_in().name))

    def may_read_faults(self, entrant: Entrant) -> bool:
        """A fault's message can quote the bot's code or output."""
        return self._acts_for(entrant.owner)

    def _acts_for(self, owner: str | None) -> bool:
        return self.account is not None and (self.account.organiser or self.account.name == owner)

    def _owned(self, name: BotName) -> BotName:
        if not self._acts_for(name.owner):
            raise Forbidden(f"Only {name.owner} and the organiser may do that.")
        return name


# A command that opens the data folder itself could read the files anyway, so it has an organiser's rights.
LOCAL_USER: Final = Caller(Account("", organiser=True))
