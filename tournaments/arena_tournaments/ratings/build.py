"""Results in, a table out."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, Final

import numpy as np

from arena_engine.errors import ArenaError
from arena_tournaments.model.results import BotDetails, Ints, Results
from arena_tournaments.ratings.classic import classic_elo
from arena_tournaments.ratings.evidence import Evidence, evidence_of
from arena_tournaments.ratings.fit import fit
from arena_tournaments.ratings.pairs import pairs_of
from arena_tournaments.ratings.scale import Ratings, newcomers, on_scale
from arena_tournaments.ratings.table import CENTRE, PROVISIONAL_BELOW, SELDOM, Method, Row, Table
from arena_tournaments.ratings.tally import head_to_head, shares

DEFAULT_PRIOR: Final = 1000.0
MAX_PRIOR: Final = 1e6
HEAD_TO_HEAD_ROWS: Final = 50
"""Head-to-head results grow with the square of the bots, so they cover only this many leading rows."""
_NAMED_IN_A_NOTE: Final = 5


def build_table(
    results: Results,
    *,
    game: str,
    players: int,
    options: Mapping[str, Any],
    drop_ties: bool,
    prior: float = DEFAULT_PRIOR,
    anchor: str | None = None,
    anchor_elo: float = CENTRE,
    from_all: bool = False,
    details: Mapping[str, BotDetails] | None = None,
    method: Method = "fit",
    by_seat: bool = True,
) -> Table:
    """Rates the bots that played in `results`.

    If the bot named `anchor` played, its group is measured from it. Other groups are measured from their settled bots,
    or with `from_all` from all. Turn `by_seat` off where the columns of `results` are in no particular order.
    """
    if not 1 <= prior <= MAX_PRIOR:
        raise ArenaError(f"The prior must be from 1 to {MAX_PRIOR:,.0f} Elo, not {prior:g}.")
    blank = blank_table(game, players, options, drop_ties, method)
    if not len(results.deal):
        return blank.model_copy(update={"notes": ["No match has finished yet."]})

    results = results.tidied()
    pairs = pairs_of(results, drop_ties)
    evidence = evidence_of(results, pairs)
    held = results.names.index(anchor) if anchor is not None and anchor in results.names else None
    if method == "classic":
        ratings = Ratings(classic_elo(results, drop_ties), evidence.tally.deals)
    else:
        fitted = fit(pairs, evidence.groups, prior)
        ratings = on_scale(fitted, evidence.groups, evidence.tally.deals, held, from_all)
    if held is not None:
        ratings.elo[evidence.groups == evidence.groups[held]] += anchor_elo - ratings.elo[held]
    return fill_table(blank, evidence, ratings, held, details or {}, by_seat)


def blank_table(game: str, players: int, options: Mapping[str, Any], drop_ties: bool, method: Method = "fit") -> Table:
    ties: Final = "drop" if drop_ties else "half"
    return Table(game=game, players=players, options=dict(options), rows=[], method=method, ties=ties)


def fill_table(
    blank: Table,
    evidence: Evidence,
    ratings: Ratings,
    anchor: int | None,
    details: Mapping[str, BotDetails],
    by_seat: bool = True,
) -> Table:
    """`blank` with its rows, totals and notes. Newcomers come last in their group, whatever their luck so far."""
    about = [details.get(name) or BotDetails(name) for name in evidence.names]
    tally, groups = evidence.tally, _numbered(evidence.groups, anchor)
    new = newcomers(groups, tally.deals)
    shown = [bot for bot in range(len(about)) if not about[bot].hidden]
    shown.sort(key=lambda bot: (groups[bot], new[bot], -ratings.of(bot)))
    alike = [(bot, below) for bot, below in pairwise(shown) if (groups[bot], new[bot]) == (groups[below], new[below])]
    clear = {bot: ratings.is_clear(bot, below) for bot, below in alike}
    mean_scores = shares(tally.scores, tally.scored)
    rows = [
        Row(
            bot=about[bot].bot,
            version=about[bot].version,
            elo=ratings.of(bot),
            error=ratings.error(bot),
            matches=tally.matches[bot],
            faults=sum(about[bot].faults.values()) or tally.faults[bot],
            provisional=bool(tally.deals[bot] < PROVISIONAL_BELOW),
            group=groups[bot],
            deals=tally.deals[bot],
            clear_of_next=clear.get(bot),
            win_rate=round(tally.wins[bot].sum() / tally.seats[bot].sum(), 4),
            win_rate_by_seat=shares(tally.wins[bot], tally.seats[bot]) if by_seat else [],
            mean_score=mean_scores[bot],
            seconds_per_move=about[bot].seconds_per_move,
            fault_kinds=dict(sorted(about[bot].faults.items())),
            first_fault=about[bot].first_fault,
        )
        for bot in shown
    ]
    table = blank.model_copy(
        update={
            "fewest_players": evidence.fewest_players if evidence.fewest_players < blank.players else None,
            "rows": rows,
            "matches": evidence.matches,
            "deals": evidence.deals,
            "win_rate_by_seat": shares(evidence.wins, evidence.seats) if by_seat else [],
            "head_to_head": head_to_head(evidence.points, shown[:HEAD_TO_HEAD_ROWS]),
        }
    )
    notes = _notes(table, informed=evidence.points.sum() > 0, has_newcomers=bool(new[shown].any()))
    return table.model_copy(update={"notes": list(notes)})


def _numbered(labels: Ints, held: int | None) -> Ints:
    """The groups numbered from 0: the anchor's first, then by size."""
    order = [label for label, _ in Counter(labels.tolist()).most_common()]
    order.sort(key=lambda label: held is None or label != labels[held])
    return np.argsort(order)[labels]


def _notes(table: Table, informed: bool, has_newcomers: bool) -> Iterator[str]:
    if not informed:
        yield "No match put one bot ahead of another, so these ratings say nothing yet."
    if (groups := len({row.group for row in table.rows})) > 1:
        yield f"The bots fall into {groups} groups that never met. Compare ratings only within a group."
    if any(row.provisional for row in table.rows):
        last = " A bot that is far behind the others in deals is listed last." if has_newcomers else ""
        yield f"A rating from fewer than {PROVISIONAL_BELOW} deals is provisional.{last}"
    if informed and table.ties == "drop" and (hidden := _seldom_losing(table.rows, table.players)):
        names = ", ".join(hidden[:_NAMED_IN_A_NOTE]) + (" and others" if hidden[_NAMED_IN_A_NOTE:] else "")
        yield (
            f"This game tells only who lost, and weaker bots nearly always did, so it says little of the gaps between "
            f"{names}. Matches without the weaker bots would measure them."
        )
    if table.method == "classic":
        yield "Classic Elo depends on the order of the matches, and has no error bars."


def _seldom_losing(rows: Sequence[Row], players: int) -> list[str]:
    """Neighbours that are too close to call because neither loses often."""
    found = [
        (row.label, below.label)
        for row, below in pairwise(rows)
        if row.clear_of_next is False and 1 - min(row.win_rate, below.win_rate) < SELDOM / players
    ]
    return list(dict.fromkeys(label for pair in found for label in pair))
