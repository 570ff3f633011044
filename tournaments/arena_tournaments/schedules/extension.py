"""Adding deals or bots to a finished tournament. Its schedule then finds for itself what is missing."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from arena_engine.errors import ArenaError, quoted
from arena_tournaments.model.deals import Fixture, Round
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import MAX_BOTS, TournamentSettings
from arena_tournaments.schedules.planning import find_schedule, with_planned_deals
from arena_tournaments.store import final_secrets, rounds, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.recorder import Recorder
from arena_tournaments.store.tournaments import State, Tournament


def extend(
    db: Database,
    name: str,
    settings: TournamentSettings,
    bots: Sequence[Entrant],
    manifests: Mapping[int, Mapping[str, str]] | None = None,
) -> Tournament:
    """Of `settings`, only the deals and the limits count. Bots that are in it already are passed over."""
    with db.transaction():
        tournament = tournaments.find(db, name)
        _check_extendable(tournament)
        old = tournaments.load_plan(db, tournament)
        if not rounds.stored(db, tournament.id):
            Recorder(db, tournament).add_round(_whole_plan(old))
            rounds.drop_unplayed(db, tournament.id)
        entrants = dict(old.entrants)
        for bot in bots:
            if _is_new(bot, old):
                id = len(entrants) + 1
                entrants[id] = replace(bot, id=id)
                tournaments.add_entrant(db, tournament.id, entrants[id], (manifests or {}).get(bot.id))
        if len(entrants) > MAX_BOTS:
            raise ArenaError(f"A tournament can have at most {MAX_BOTS:,} bots.")
        had: Counter[tuple[int, tuple[int, ...]]] = Counter()
        for fixture in (each for fixtures in rounds.stored(db, tournament.id) for each in fixtures):
            had[fixture.event, fixture.lineup] += fixture.deals
        terms = old.terms.model_copy(
            update={
                "matches": settings.matches,
                "is_uncapped": settings.is_uncapped,
                "is_extended": True,
                "challenger": old.terms.challenger or _challenger_of(old),
            }
        )
        plan = replace(old, entrants=entrants, terms=terms, budget=settings.budget, until=settings.until)
        deals_each = _deals_each(old, settings, max(had.values(), default=1))
        events = [
            _extended(plan, replace(event, deals_each=deals_each), len(old.entrants), had) for event in old.events
        ]
        if (
            len(entrants) == len(old.entrants)
            and not plan.has_time_limit
            and all(event.deals <= progress.played for event, progress in zip(events, tournament.events, strict=True))
        ):
            return tournament
        tournaments.reopen(db, tournament.id, replace(plan, events=events), old)
        if final_secrets.commitments_of(db, tournament.id):
            # Its secret is out, and with it every deal that its key would give.
            first = tournaments.change_key(db, tournament.id, final_secrets.next_key(db, entrants.values()))
            final_secrets.take(db, tournament.id, entrants.values(), first)
    return tournaments.find(db, name)


def _check_extendable(tournament: Tournament) -> None:
    name = quoted(tournament.name)
    if tournament.is_endless:
        raise ArenaError("The ladder has no end, and takes in new bots by itself.")
    if tournament.schedule == "knockout":
        raise ArenaError(f"{name} is a knockout, whose bracket is fixed. Start another.")
    if tournament.schedule == "comparison":
        raise ArenaError(f"{name} is a comparison, which its verdict ended. Start another.")
    if tournament.state is not State.FINISHED:
        raise ArenaError(f"{name} is unfinished. Let it end first: `arena resume` carries on with one that stopped.")


def _whole_plan(plan: Plan) -> Round:
    """What a release that stored no rounds played. A tournament that ran out of time at once has none either."""
    return [
        Fixture(event.id, lineup, index * event.deals_each, event.deals_each)
        for event in plan.events
        for index, lineup in enumerate(event.lineups)
    ]


def _challenger_of(plan: Plan) -> int | None:
    """Release 1.0.0 did not store it, but it is the one bot in all the line-ups."""
    lineups = [set(lineup) for event in plan.events for lineup in event.lineups]
    in_all = set.intersection(*lineups)
    return min(in_all) if len(in_all) == 1 and len(plan.events[0].lineups) > 1 else None


def _is_new(bot: Entrant, plan: Plan) -> bool:
    if not any(bot.plays(event.setup.game.id) for event in plan.events):
        raise ArenaError(f"{bot.name} plays none of this tournament's games, only {', '.join(bot.games)}.")
    namesake = next((each for each in plan.entrants.values() if each.label == bot.label), None)
    if namesake and namesake.digest != bot.digest:
        raise ArenaError(f"It has another bot named {quoted(bot.label)}. Give this one a name of its own.")
    return namesake is None


def _deals_each(old: Plan, settings: TournamentSettings, most_had: int) -> int:
    is_race, was_limited = old.schedule == "race", old.terms.is_uncapped or old.terms.matches is not None
    if "deals" in settings.model_fields_set:
        if settings.deals < most_had and not is_race:
            raise ArenaError(f"--deals is the new total for each line-up, and some have had {most_had:,} already.")
        return settings.deals
    if is_race and was_limited and not settings.is_uncapped:
        raise ArenaError("This race had a limit. Give it a new one, with --matches, --budget or --until.")
    return most_had if was_limited else old.events[0].deals_each


def _extended(plan: Plan, event: Event, old_bots: int, had: Mapping[tuple[int, tuple[int, ...]], int]) -> Event:
    """The event with the line-ups that hold a new bot, and with all the deals that it will then have had."""
    terms = plan.terms
    playing = [
        bot for bot in plan.entrants.values() if bot.plays(event.setup.game.id) and bot.id not in terms.stand_ins
    ]
    if playing and playing[-1].id > old_bots:
        chosen = find_schedule(plan.schedule).choose_lineups(playing, event.setup, terms, event.key.lineup_seed())
        event = replace(event, lineups=[*event.lineups, *(lineup for lineup in chosen if lineup[-1] > old_bots)])
    played = {lineup: deals for (id, lineup), deals in had.items() if id == event.id}
    planned = with_planned_deals(event, terms).deals
    if plan.schedule != "race" and not terms.is_uncapped:
        # A run-off's line-ups are not in the plan, and get their deals too.
        planned = int(min(terms.most_deals(event.setup), len({*event.lineups, *played}) * event.deals_each))
    return replace(event, planned=max(planned, sum(played.values())))
