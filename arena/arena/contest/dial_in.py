"""Who may play from their own machine, and for how long."""

from collections.abc import Mapping, Sequence

from arena.contest import accounts, entries, versions
from arena.contest.context import Contest
from arena.contest.refusals import NotNow
from arena.contest.rights import Caller
from arena_engine.errors import ArenaError
from arena_engine.games import GAMES
from arena_tournaments.store.database import Database


def admit(db: Database, caller: Caller, bot: str, games: Sequence[str]) -> str:
    """Puts the bot on the ladder, and gives its full name."""
    if not bot:
        raise ArenaError("A bot that dials in must give its name in its hello.")
    name = caller.own_new_bot(bot)
    accounts.find_team(db, name.owner)
    entries.check_not_disqualified(db, name.owner)
    versions.add_dial_in(db, name, games)
    return name.bot


def games_of(contest: Contest, named: Sequence[str], any_game: bool) -> Sequence[str]:
    """What its hello says that a bot plays. A general game has to be named, so those of the ladder are."""
    general = [setup.game.id for setup in contest.setups if setup.game.is_general]
    return named or ([*GAMES, *general] if any_game and general else [])


def leave(contest: Contest, caller: Caller, bot: str) -> None:
    name = caller.own_bot(contest.db, bot)
    if name.bot not in contest.connections.connected():
        raise NotNow(f"{name.bot} is not dialled in.")
    contest.connections.ask_to_leave(name.bot)


def revoked(db: Database, tokens: Mapping[str, str]) -> set[str]:
    """The bots to hang up on at once: the token that each dialled in with has ended, or has left the bot's team."""
    return {
        bot
        for bot, token in tokens.items()
        if not Caller(accounts.holder_of(db, token)).acts_for(bot.partition("/")[0])
    }


def may_stay(db: Database) -> set[str]:
    """Any other dialled-in bot was retired or replaced by an upload, and leaves after its open matches."""
    return {version.bot for version in versions.in_public_play(db) if not version.is_upload}
