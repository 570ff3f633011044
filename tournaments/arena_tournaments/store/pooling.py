"""Tables that are fitted to order: from several tournaments, without some bots, or from another anchor."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from arena_engine import Setup
from arena_engine.errors import ArenaError, quoted, suggest
from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.results import BotDetails, Results
from arena_tournaments.ratings.build import build_table
from arena_tournaments.ratings.table import Anchor, Table
from arena_tournaments.store import disqualifications, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.fitting import details_of, results_of, with_disqualified
from arena_tournaments.store.matches import MayRead
from arena_tournaments.store.tournaments import EventProgress, State, Tournament


def pooled_tables(
    db: Database,
    pool: Sequence[Tournament],
    game: str | None,
    anchor: Anchor | None,
    excluded: Collection[str],
    may_read: MayRead,
) -> list[tuple[Setup, Table]]:
    """One for each game, table size and set of options. `excluded` names bots or teams whose matches do not count."""
    with db.transaction(writing=False):
        entrants = _told_apart({each.name: tournaments.entrants(db, each.id) for each in pool})
        everyone = [bot for own in entrants.values() for bot in own.values()]
        gone = {label for name in excluded for label in _labels(everyone, name, "--exclude")}
        if anchor:
            anchor = anchor._replace(
                bot=_labels([bot for bot in everyone if bot.label not in gone], anchor.bot, "--anchor")[-1]
            )
        events = [(each, event) for each in pool for event in each.events if game in (None, event.setup.game.id)]
        if not events:
            raise ArenaError(f"None of these tournaments played {game}.")
        by_setup: dict[str, list[tuple[Tournament, EventProgress]]] = defaultdict(list)
        for each, event in events:
            setup = event.setup
            played = json.dumps([setup.game.id, setup.game.digest, setup.players, setup.options], sort_keys=True)
            by_setup[played].append((each, event))
        return [(alike[0][1].setup, _table(db, alike, entrants, gone, anchor, may_read)) for alike in by_setup.values()]


def _table(
    db: Database,
    events: Sequence[tuple[Tournament, EventProgress]],
    entrants: dict[str, dict[int, Entrant]],
    gone: set[str],
    anchor: Anchor | None,
    may_read: MayRead,
) -> Table:
    names: dict[str, int] = {}
    deals: dict[str, int] = {}
    details: dict[str, BotDetails] = {}
    parts = []
    disqualified: set[str] = set()
    for tournament, event in events:
        own = entrants[tournament.name]
        left_out = disqualifications.entrants_of(db, tournament.id)
        disqualified.update(left_out.values())
        results = results_of(db, event, own, tournament.is_endless, left_out)
        results = results.only(np.array([name in gone for name in results.names])[results.bots].sum(axis=1) == 0)
        # Tournaments with one seed have the same cards, and those must not pass for new evidence.
        key = tournaments.event_key(tournaments.key_of(db, tournament.id), tournament, event)
        numbers, deal_of_match = np.unique(results.deal, return_inverse=True)
        deal = np.array([deals.setdefault(key.deal_id(number), len(deals)) for number in numbers.tolist()], int)
        bot = np.array([names.setdefault(name, len(names)) for name in results.names])
        parts.append(replace(results, deal=deal[deal_of_match], bots=bot[results.bots]))
        readable = {each.label for each in own.values() if may_read(each)}
        for label, about in details_of(db, tournament, event, own).items():
            about = about if label in readable else replace(about, first_fault=None)
            # The stored counts of faults include those in matches that are left out.
            details[label] = _merged(details.get(label), replace(about, faults={}) if gone else about)
    columns = ("deal", "bots", "sides", "ranks", "scores", "faulted")
    pooled = Results(list(names), *(np.concatenate([getattr(part, column) for part in parts]) for column in columns))
    setup, held = events[0][1].setup, anchor or Anchor(events[0][0].anchor_of(events[0][1]) or "")
    table = build_table(
        pooled,
        game=setup.game.id,
        players=setup.players,
        options=setup.options,
        drop_ties=setup.game.drops_ties,
        anchor=held.bot,
        anchor_elo=held.elo,
        details=details,
    )
    table = with_disqualified(table, disqualified)
    unfinished = [each.name for each, _ in events if each.state is not State.FINISHED and not each.is_endless]
    notes = [f"This table is partial: {name} is unfinished." for name in unfinished]
    if len(events) > 1:
        notes.append(f"It pools {', '.join(each.name for each, _ in events)}.")
    if gone:
        notes.append(f"It leaves out every match of {', '.join(sorted(gone))}.")
    if anchor and all(row.label != anchor.bot for row in table.rows):
        notes.append(f"{anchor.bot} has no row here, so this table may not be on the scale that was asked for.")
    return table.model_copy(update={"notes": [*notes, *table.notes], "partial": bool(unfinished)})


def _told_apart(entrants: dict[str, dict[int, Entrant]]) -> dict[str, dict[int, Entrant]]:
    """A name whose files differ between tournaments is several players, each marked with the first that it was in."""
    first_seen: dict[str, dict[str, str]] = defaultdict(dict)
    for name, own in entrants.items():
        for bot in own.values():
            first_seen[bot.label].setdefault(bot.digest, name)
    return {
        name: {
            id: replace(bot, name=f"{bot.name} ({seen[bot.digest]})") if len(seen := first_seen[bot.label]) > 1 else bot
            for id, bot in own.items()
        }
        for name, own in entrants.items()
    }


def _labels(bots: Iterable[Entrant], name: str, flag: str) -> list[str]:
    """Of the bots that a label, a name or a team's name means, earliest version first."""
    bots = list(bots)
    if not (
        found := [bot.label for bot in bots if name in (bot.label, bot.name, f"{bot.name}@{bot.version}", bot.owner)]
    ):
        known = dict.fromkeys(bot.name for bot in bots)
        raise ArenaError(f"{flag}: {quoted(name)} played none of these matches. {suggest(name, known)}")
    return found


def _merged(earlier: BotDetails | None, later: BotDetails) -> BotDetails:
    if earlier is None:
        return later
    return replace(
        earlier,
        hidden=earlier.hidden and later.hidden,
        seconds_per_move=earlier.seconds_per_move or later.seconds_per_move,
        faults=Counter(earlier.faults) + Counter(later.faults),
        first_fault=earlier.first_fault or later.first_fault,
    )
