"""What a planned tournament will cost, and how good its ratings will be."""

import math
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from statistics import fmean
from typing import Final

from arena_engine import Setup
from arena_engine.rng import Rng
from arena_tournaments.dispatch.backlog import MAX_PROGRAMS
from arena_tournaments.dispatch.pace import BLOCK_SECONDS
from arena_tournaments.model.estimates import Estimate, GameEstimate
from arena_tournaments.model.params import own_limits
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.model.settings import LADDER
from arena_tournaments.schedules.round_robin import RoundRobin, passes_for
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.timings import Timing, timing_of, workers_of

_SAMPLE_GAMES: Final = 20
# What a deal takes of a worker apart from its bots' thinking, roughly. It keeps tiny times of thought from mattering.
_BARE_DEAL_SECONDS: Final = 0.002
# A block of programs grows tenfold at most, so a game has at least so many.
_FEWEST_BLOCKS: Final = 3
# The last fit: loading it, and each match.
_FIT_SECONDS: Final = 0.5
_FIT_SECONDS_A_MATCH: Final = 1e-5
_ELO_FOR_95_PERCENT: Final = 1.96 * 400 / math.log(10)


def estimate_by_ladder(db: Database, plan: Plan) -> Estimate:
    """From the ladder's timings of the same games and, where they have played there, of the same bots."""
    ladder, timings = tournaments.find(db, LADDER), {}
    for event in plan.events:
        alike = [each for each in ladder.events if each.setup.game == event.setup.game and each.played]
        for each in sorted(alike, key=lambda each: each.setup == event.setup)[-1:]:
            if timing := timing_of(db, each.id):
                timings[event.id] = timing
    return estimate(plan, timings, workers_of(db, ladder.id))


def estimate(plan: Plan, timings: Mapping[int, Timing], workers: int, opening: float = 0.0) -> Estimate:
    """`timings` is by event."""
    limit, workers = plan.seconds_left(time.time()), max(1, workers)
    plan = with_lineups(plan)
    deals = [float(event.deals) for event in plan.events]
    seconds = None
    if timings.keys() >= {event.id for event in plan.events}:
        if not plan.matches:
            # Only its time ends it, and every game gets as many deals.
            deals = [1e9] * len(deals)
        costs = [_seconds(plan, event, timings[event.id], each) for event, each in zip(plan.events, deals, strict=True)]
        playing = sum(costs) / min(workers, sum(deals))
        if opening + playing > limit:
            deals = [each * max(0.0, limit - opening) / playing for each in deals]
        matches = sum(deals) * plan.events[0].setup.players
        seconds = round(min(limit, opening + playing + _FIT_SECONDS + _FIT_SECONDS_A_MATCH * matches), 1)
    games = [
        GameEstimate(
            game=event.setup.game.id, matches=int(each) * event.setup.players, error=_likely_error(event, int(each))
        )
        for event, each in zip(plan.events, deals, strict=True)
    ]
    at_most = max(seconds or 0, round(min(limit, opening + seconds_at_most(plan, workers)), 1))
    bots = len(plan.entrants) - len(plan.terms.stand_ins)
    return Estimate(
        schedule=plan.schedule,
        bots=bots,
        workers=workers,
        matches=sum(game.matches for game in games),
        seconds=seconds,
        seconds_at_most=at_most,
        games=games,
    )


def seconds_at_most(plan: Plan, workers: int) -> float:
    """If every move takes all that the clock gives it, and a worker plays one move at a time."""
    if not plan.matches:
        return math.inf
    moves = sum(event.matches * _most_moves(event.setup) for event in plan.events)
    busy = min(workers, sum(event.deals for event in plan.events))
    clocks = [own_limits(plan.limits, bot.params) for bot in plan.entrants.values()]
    bank, move_time = max(each.bank for each in clocks), max(each.move_time for each in clocks)
    return plan.limits.start_time + bank + moves * move_time / max(1, busy)


def with_lineups(plan: Plan) -> Plan:
    """A schedule that plans no line-ups is timed on a round robin's."""
    events = []
    for event in plan.events:
        playing = [bot for bot in plan.entrants.values() if bot.plays(event.setup.game.id)]
        terms = plan.terms.model_copy(update={"max_lineups": max(plan.terms.max_lineups, len(playing))})
        lineups = event.lineups or RoundRobin.choose_lineups(playing, event.setup, terms, 0)
        events.append(replace(event, lineups=lineups, planned=event.deals))
    return replace(plan, events=events)


def _seconds(plan: Plan, event: Event, timing: Timing, deals: float) -> float:
    """Of one worker, for so many deals."""
    bots = [plan.entrants[id] for lineup in event.lineups for id in event.bots_with(lineup)]
    thinking = fmean(timing.thinking.get(bot.label, timing.usual_thinking) for bot in bots)
    bare = _BARE_DEAL_SECONDS / event.setup.players
    playing = deals * timing.per_deal * (thinking + bare) / (timing.usual_thinking + bare)
    blocks = min(deals, _FEWEST_BLOCKS + playing / BLOCK_SECONDS)
    if len({bot.id for bot in bots if bot.is_program}) <= MAX_PROGRAMS:
        return playing + blocks * timing.per_block + timing.longest_start
    # A block then holds only a few line-ups, and may have to start their programs.
    turns = min(deals, len(event.lineups) * passes_for(event, deals))
    return playing + max(blocks, turns * event.setup.players / MAX_PROGRAMS) * (timing.per_block + timing.starts)


def _most_moves(setup: Setup) -> int:
    """The turns with a choice in the longest of some random games."""
    longest = 0
    for seed in range(_SAMPLE_GAMES):
        state, rng, moves = setup.new_game(seed), Rng(seed), 0
        while not state.is_over():
            legal = state.legal_moves()
            moves += len(legal) > 1
            state.apply(legal[rng.below(len(legal))])
        longest = max(longest, moves)
    return longest


def _likely_error(event: Event, deals: int) -> float | None:
    """The fit's own error for even bots, if no luck is shared between a deal's matches."""
    lineups_of = Counter(bot for lineup in event.lineups for bot in event.bots_with(lineup))
    seats, sides, bots = event.setup.players, len(set(event.setup.sides)), len(lineups_of)
    if not deals:
        return None
    # The variance of a strength that rests on one seat in one match.
    variance = sides**2 / (sides - 1) if event.setup.game.drops_ties else 4 * (sides + 1) / (3 * (sides - 1))
    seats_each = deals * seats * seats / bots
    from_the_mean = (1 - 1 / bots) * (1 - 1 / bots if bots >= seats else 1 - 1 / seats)
    return round(_ELO_FOR_95_PERCENT * seats / sides * math.sqrt(variance * from_the_mean / seats_each), 1)
