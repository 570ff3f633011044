"""What a table must say that its matches do not: that it is partial, who has not played, and how sure a race is.

These change without a new result, so they are added as the table is read.
"""

from typing import Final

from arena_tournaments.ratings.findings import Findings
from arena_tournaments.ratings.table import Table, percent
from arena_tournaments.store import tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, State

_NAMED_IN_A_NOTE: Final = 40


def with_remarks(db: Database, event: EventProgress, table: Table) -> Table:
    ((id, state, endless, schedule, timed, dropped),) = db.rows(
        "SELECT tournament, state, endless, schedule, coalesce(seconds_left, until), dropped "
        "FROM events JOIN tournaments ON tournaments.id = tournament WHERE events.id = ?",
        event.id,
    )
    if endless:
        return table
    terms, notes = tournaments.terms_of(db, id), []
    planned = (event.planned + dropped) * event.setup.players
    if dropped:
        notes.append(f"This table is partial: the time ran out after {table.matches:,} of {planned:,} matches.")
    elif state != State.FINISHED:
        of = "" if timed is not None and terms.is_uncapped else f" of {'up to ' * (schedule == 'race')}{planned:,}"
        notes.append(f"This table is partial: it has {table.matches:,}{of} matches, and its tournament is unfinished.")
    partial = bool(notes)
    rated, hidden = {row.label for row in table.rows}, {*tournaments.hidden_entrants(db, id), *terms.stand_ins}
    unplayed = [
        bot.label
        for bot in tournaments.entrants(db, id).values()
        if bot.plays(table.game)
        and bot.label not in rated
        and bot.id not in hidden
        and bot.owner not in table.disqualified
    ]
    if unplayed:
        more = f" and {len(unplayed) - _NAMED_IN_A_NOTE:,} more" if unplayed[_NAMED_IN_A_NOTE:] else ""
        notes.append(f"These have not played it: {', '.join(unplayed[:_NAMED_IN_A_NOTE])}{more}.")
    if schedule == "knockout":
        notes.append("The bracket, and not this table, gives a knockout's result.")
    table = table.model_copy(update={"partial": partial, "unplayed": unplayed, "notes": [*notes, *table.notes]})
    # A race's chances were found with all its matches.
    has_chances = schedule == "race" and not table.disqualified
    return _with_chances(table, event.id, tournaments.findings_of(db, id)) if has_chances else table


def _with_chances(table: Table, event: int, findings: Findings) -> Table:
    if not (chances := findings.chances.get(event)):
        return table
    none = [0.0] * len(next(iter(chances.values())))
    rows = [
        row.model_copy(
            update={
                "sure": chances.get(row.label, none)[place - 1] if place <= len(none) else None,
                "overall_chances": findings.overall_chances.get(row.label, none) if findings.overall_chances else [],
            }
        )
        for row, place in zip(table.rows, table.places(), strict=True)
    ]
    sure = ", ".join(f"{row.label} {percent(row.sure)}" for row in rows if row.sure is not None)
    notes = [f"The chance that each top place is right: {sure}."] if sure else []
    return table.model_copy(update={"rows": rows, "notes": [*table.notes, *notes]})
