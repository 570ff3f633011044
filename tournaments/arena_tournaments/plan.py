"""A tournament as planned: its entrants, and for each game its line-ups and deals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from arena_engine import Setup
from arena_engine.errors import ArenaError, suggest
from arena_engine.games import GAMES
from arena_tournaments import schedule
from arena_tournaments.blocks import Deal, TimeLimits
from arena_tournaments.entrants import Entrant
from arena_tournaments.inputs import quoted
from arena_tournaments.inputs.tournament import TournamentSettings
from arena_tournaments.keys import Key


@dataclass(frozen=True)
class Event:
    """One game of a tournament, at one table size and with one set of options. It has one rating table."""

    id: int
    setup: Setup
    key: Key
    lineups: Sequence[schedule.Lineup] = ()
    deals_each: int = 0
    # Entrants that take the seats which a line-up leaves empty. With none, its own bots are copied.
    fillers: tuple[int, ...] = ()

    @property
    def deals(self) -> int:
        return len(self.lineups) * self.deals_each

    @property
    def matches(self) -> int:
        return self.deals * self.setup.players

    def deal(self, number: int) -> Deal:
        lineup, nth = divmod(number, self.deals_each)
        seed = self.key.seating_seed(number)
        return Deal(number, schedule.seat(self.lineups[lineup], self.setup, nth, seed, self.fillers))


@dataclass(frozen=True)
class Plan:
    key: Key
    entrants: Mapping[int, Entrant]
    events: Sequence[Event]
    limits: TimeLimits = field(default_factory=TimeLimits)
    sandboxed: bool = False

    @property
    def matches(self) -> int:
        return sum(event.matches for event in self.events)


def setups_for(games: Sequence[str], players: int, options: Mapping[str, Any]) -> list[Setup]:
    """Each option goes to the game that has it. With no games named, all that seat `players` are played."""
    chosen = [GAMES[id] for id in games] or [game for game in GAMES.values() if players in game.seats]
    chosen = chosen or list(GAMES.values())
    takers = {option.name: game for game in chosen for option in game.options}
    given: dict[str, dict[str, Any]] = {game.id: {} for game in chosen}
    for key, value in options.items():
        name = key.strip().lower()
        if name not in takers:
            names = ", ".join(game.id for game in chosen)
            raise ArenaError(f"{quoted(key)} is not an option of {names}. {suggest(name, takers)}")
        for game in chosen:
            if any(option.name == name for option in game.options):
                given[game.id][name] = game.parse_option(name, value) if isinstance(value, str) else value
    return [game.setup(players, given[game.id]) for game in chosen]


def limits_of(settings: TournamentSettings) -> TimeLimits:
    return TimeLimits(settings.move_time, settings.bank, settings.start_time)


def plan_tournament(
    settings: TournamentSettings,
    entrants: Sequence[Entrant],
    challenger: Entrant | None = None,
    fillers: Sequence[Entrant] = (),
) -> Plan:
    """A round robin among `entrants`, or the gauntlet of one of them. A bot sits out games that it does not play."""
    key = Key.new(settings.seed)
    events: list[Event] = []
    for setup in setups_for(settings.games, settings.players, settings.options):
        game = setup.game.id
        playing = [entrant for entrant in entrants if entrant.plays(game)]
        if challenger and not challenger.plays(game):
            problem = f"{challenger.name} does not play {game}. It plays {', '.join(challenger.games)}."
        elif len({entrant.id for entrant in (*playing, *fillers)}) < 2 or not playing:
            problem = f"{game} needs at least two bots, and has {len(playing)}. Add one, such as --bot greedy."
        else:
            game_key = key.for_game(game)
            seed = game_key.lineup_seed()
            lineups = schedule.choose_lineups(playing, setup.players, settings.max_lineups, seed, challenger)
            filler_ids = tuple(filler.id for filler in fillers)
            events.append(Event(len(events) + 1, setup, game_key, lineups, settings.deals, filler_ids))
            continue
        if settings.games:
            raise ArenaError(problem)
    if not events:
        raise ArenaError("A tournament needs at least two bots that play the same game. Add one, such as --bot greedy.")
    for entrant in entrants:
        if not any(entrant.plays(event.setup.game.id) for event in events):
            raise ArenaError(f"{entrant.name} plays none of this tournament's games, only {', '.join(entrant.games)}.")
    everyone = {entrant.id: entrant for entrant in (*entrants, *fillers)}
    return Plan(key, everyone, events, limits_of(settings), settings.sandbox)


def plan_one_against_copies(
    bot: Entrant, opponent: Entrant, setups: Sequence[Setup], deals: int, limits: TimeLimits, key: Key
) -> Plan:
    """`bot` in one seat and copies of `opponent` in the rest. The two need different ids."""
    events = [
        Event(number, setup, key.for_game(setup.game.id), [(bot.id,)], deals, (opponent.id,))
        for number, setup in enumerate(setups, 1)
    ]
    return Plan(key, {bot.id: bot, opponent.id: opponent}, events, limits)
