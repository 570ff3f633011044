"""From a tournament's settings and entrants to its plan, and from a plan to its schedule."""

from collections.abc import Sequence
from dataclasses import replace
from importlib import import_module

from arena_engine import Setup
from arena_engine.errors import ArenaError
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.plan import Event, Plan, Terms
from arena_tournaments.model.settings import TimeLimits, TournamentSettings, limits_of, setups_for
from arena_tournaments.schedules.field import pairs_apart
from arena_tournaments.schedules.schedule import Schedule


def find_schedule(name: str) -> type[Schedule]:
    """A schedule is the `SCHEDULE` of the module in this folder that is named for it, so no list has to know it."""
    schedule: type[Schedule] = import_module(f"{__package__}.{name.replace('-', '_')}").SCHEDULE
    return schedule


def plan_tournament(
    settings: TournamentSettings,
    entrants: Sequence[Entrant],
    challenger: Entrant | None = None,
    fillers: Sequence[Entrant] = (),
    schedule: str | None = None,
    seeding: Sequence[str] = (),
    key: Key | None = None,
    setups: Sequence[Setup] = (),
) -> Plan:
    """A bot sits out games that it does not play. `seeding` has the labels of an earlier standing, best first.

    Without `setups`, the games that the settings name are loaded.
    """
    settings.check_together()
    schedule = schedule or ("gauntlet" if challenger else settings.schedule)
    kind, key = find_schedule(schedule), key or Key.new(settings.seed)
    terms = Terms(
        max_lineups=settings.max_lineups,
        matches=settings.matches,
        is_uncapped=settings.is_uncapped,
        challenger=challenger.id if challenger else None,
        apart=frozenset(pairs_apart(entrants, settings.apart)),
        stand_ins=tuple(filler.id for filler in fillers if filler not in entrants),
    )
    free = [filler for filler in fillers if not any(filler.id in pair for pair in terms.apart)]
    events: list[Event] = []
    for setup in setups or setups_for(settings.games, settings.players, settings.options):
        game, stand_in = setup.game.id, setup.game.stand_in
        playing = [entrant for entrant in entrants if entrant.plays(game)]
        filler_ids = tuple(filler.id for filler in free if filler.plays(game))
        if challenger and not challenger.plays(game):
            problem = f"{challenger.name} does not play {game}. It plays {', '.join(challenger.games)}."
        elif len({entrant.id for entrant in (*playing, *fillers) if entrant.plays(game)}) < 2 or not playing:
            problem = f"{game} needs at least two bots, and has {len(playing)}. Add one, such as --bot {stand_in}."
        else:
            game_key = key.for_game(game)
            lineups = kind.choose_lineups(playing, setup, terms, game_key.lineup_seed())
            events.append(
                with_planned_deals(Event(len(events) + 1, setup, game_key, lineups, settings.deals, filler_ids), terms)
            )
            _check_seats_can_be_filled(events[-1], playing)
            continue
        if settings.games:
            raise ArenaError(problem)
    if not events:
        raise ArenaError("A tournament needs at least two bots that play the same game. Add one, such as --bot greedy.")
    for entrant in entrants:
        if not any(entrant.plays(event.setup.game.id) for event in events):
            raise ArenaError(f"{entrant.name} plays none of this tournament's games, only {', '.join(entrant.games)}.")
    everyone = {entrant.id: entrant for entrant in (*entrants, *fillers)}
    plan = Plan(key, everyone, events, limits_of(settings), settings.sandbox, schedule)
    return kind.prepare(replace(plan, terms=terms, budget=settings.budget, until=settings.until), settings, seeding)


def with_planned_deals(event: Event, terms: Terms) -> Event:
    """It plans none if only the time will end it."""
    if not (most := terms.most_deals(event.setup)):
        raise ArenaError(f"--matches {terms.matches} is less than one deal, which is {event.setup.players} matches.")
    if terms.is_uncapped:
        return replace(event, planned=0 if terms.matches is None else int(most))
    return replace(event, planned=int(min(most, event.all_deals)))


def _check_seats_can_be_filled(event: Event, playing: Sequence[Entrant]) -> None:
    if not event.lineups or event.fillers or (size := len(event.lineups[0])) == event.setup.players:
        return
    if size < 2 or any(bot.owner for bot in playing):
        raise ArenaError(
            f"Too few bots may sit together to fill a table of {event.setup.game.id}. Add one, such as --bot search."
        )


def plan_one_against_copies(
    bot: Entrant, opponent: Entrant, setups: Sequence[Setup], deals: int, limits: TimeLimits, key: Key
) -> Plan:
    """`bot` in one seat and copies of `opponent` in the rest. The two need different ids."""
    events = [
        Event(number, setup, key.for_game(setup.game.id), [(bot.id,)], deals, (opponent.id,))
        for number, setup in enumerate(setups, 1)
    ]
    return Plan(key, {bot.id: bot, opponent.id: opponent}, events, limits)
