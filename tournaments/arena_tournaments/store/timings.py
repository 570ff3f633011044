"""How long an event's stored blocks took, from which the time of other deals can be told."""

from dataclasses import dataclass

from arena_tournaments.store.database import Database


@dataclass(frozen=True)
class Timing:
    """In seconds of one worker."""

    per_block: float
    per_deal: float
    # The usual time to start a block's programs, and the longest.
    starts: float
    longest_start: float
    # By label, how long each bot thought in a deal; and the mean of that over all who sat in these deals.
    thinking: dict[str, float]
    usual_thinking: float


def timing_of(db: Database, event: int) -> Timing | None:
    """None if it has no results."""
    blocks = db.rows("SELECT deals, play_seconds, start_seconds FROM blocks WHERE event = ? AND deals", event)
    if not blocks:
        return None
    deals, seconds, starts = (sum(column) / len(blocks) for column in zip(*blocks, strict=True))
    # The line through the smallest block and the mean one.
    few, their_seconds, _ = min(blocks)
    per_deal = seconds / deals
    if deals >= 2 * few:
        per_deal = min(per_deal, max((seconds - their_seconds) / (deals - few), per_deal / 2))
    tallies = db.rows(
        "SELECT name || coalesce(' v' || version, ''), deals, seconds FROM tallies JOIN events ON events.id = event "
        "JOIN entrants ON entrants.tournament = events.tournament AND entrants.id = entrant WHERE event = ?",
        event,
    )
    thinking = {label: took / had for label, had, took in tallies}
    usual = sum(took for _, _, took in tallies) / sum(had for _, had, _ in tallies)
    return Timing(seconds - per_deal * deals, per_deal, starts, max(row[2] for row in blocks), thinking, usual)


def workers_of(db: Database, tournament: int) -> int:
    """How many there were for its latest block."""
    return int(db.value("SELECT workers FROM tournaments WHERE id = ?", tournament) or 1)
