"""The bots of a tournament as a schedule needs them: whom a name means, who may meet, and who fills empty seats."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations, cycle, islice
from pathlib import Path

from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.deals import Lineup
from arena_tournaments.model.entrants import Entrant, Kind
from arena_tournaments.model.plan import Event, Plan


def named(entrants: Sequence[Entrant], name: str, flag: str) -> list[Entrant]:
    """The bot with this name or path, or the bots of this team."""
    wanted = name.strip().casefold()
    found = [bot for bot in entrants if name.strip() == bot.label] or [
        bot
        for bot in entrants
        if wanted in (bot.name.casefold(), f"{bot.name}@{bot.version}".casefold(), (bot.owner or bot.name).casefold())
        or (bot.kind is Kind.LOCAL and name.isprintable() and _is_at(bot, name))
    ]
    if not found:
        names = [bot.name for bot in entrants]
        raise ArenaError(
            f"{flag}: {quoted(name)} is not one of this tournament's bots or teams. {suggest(name, names)}"
        )
    return found


def _is_at(bot: Entrant, path: str) -> bool:
    """A path with no parameters means every variant of its bot."""
    return Path(path.removesuffix(f":{bot.params}")).resolve() == Path(bot.source).resolve()


def without(entrants: Sequence[Entrant], excluded: Iterable[str]) -> list[Entrant]:
    """The others, numbered anew."""
    gone = {bot.label for name in excluded for bot in named(entrants, name, "--exclude")}
    return [replace(bot, id=id) for id, bot in enumerate((bot for bot in entrants if bot.label not in gone), 1)]


def fitted_house_bots(entrants: Iterable[Entrant], setups: Sequence[Setup], optional: bool = False) -> list[Entrant]:
    """A house bot sits out a game that lacks what it needs. One that would play none is refused, unless `optional`."""
    fitted = []
    for bot in entrants:
        games = [
            each.game.id for each in setups if bot.kind is not Kind.HOUSE or not each.game.obstacle_for(bot.source)
        ]
        if games:
            fitted.append(bot if len(games) == len(setups) else replace(bot, games=tuple(games)))
        elif not optional:
            raise ArenaError(setups[0].game.obstacle_for(bot.source))
    return fitted


def still_in(entrants: Sequence[Entrant], challenger: Entrant | None) -> Entrant | None:
    """The challenger, with the number that it has among `entrants`."""
    found = next((bot for bot in entrants if challenger and bot.label == challenger.label), None)
    if challenger and not found:
        raise ArenaError(f"--exclude leaves out {challenger.name}, who is the challenger.")
    return found


def pairs_apart(entrants: Sequence[Entrant], groups: Iterable[Sequence[str]]) -> list[tuple[int, int]]:
    """The ids, lower first, of every two bots that a group of names keeps apart."""
    ids = [sorted({bot.id for name in group for bot in named(entrants, name, "--apart")}) for group in groups]
    return sorted({pair for group in ids for pair in combinations(group, 2)})


def may_meet(plan: Plan, one: int, other: int) -> bool:
    owner = plan.entrants[one].owner
    if owner is not None and owner == plan.entrants[other].owner:
        return False
    return (min(one, other), max(one, other)) not in plan.terms.apart


def on_their_own(plan: Plan, event: Event, bots: Lineup) -> Lineup | None:
    """A line-up that seats these bots and no others. None if that would take copies of a bot that has an owner."""
    if len(bots) == event.setup.players or (event.fillers and set(event.fillers) <= set(bots)):
        return bots
    spare = [id for id in bots if plan.entrants[id].owner is None]
    if not event.fillers and len(spare) == len(bots):
        return bots
    return tuple(sorted((*bots, *islice(cycle(spare), event.setup.players - len(bots))))) if spare else None
