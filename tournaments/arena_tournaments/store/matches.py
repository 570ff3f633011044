"""Reading matches back: as they were played, or as records."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Final

from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.match_columns import unpack_match
from arena_tournaments.model.matches import PlayedMatch, bare_record
from arena_tournaments.store import final_secrets, notes, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, Tournament

_PAGE_DEALS: Final = 128
_SELECT: Final = (
    "SELECT deal, rotation, outcome, faults, data, notes FROM matches JOIN replays ON match = id WHERE event = ?"
)

# Whether the reader may see what an entrant's faults and notes say. They can quote the bot's own output.
MayRead = Callable[[Entrant], bool]
WITHHELD: Final = "(shown only to the bot's owner)"


def possibly_known(db: Database, event: int) -> set[int]:
    """The deals that a restored backup has played, and that its original may have played and published before."""
    query = """
        SELECT deal FROM events JOIN tournaments ON tournaments.id = tournament JOIN matches ON event = events.id
        WHERE events.id = ? AND copied IS NOT NULL AND matches.id > copied_after AND rotation = 0
    """
    return {deal for (deal,) in db.rows(query, event)}


def of_deal(db: Database, event: int, deal: int) -> list[PlayedMatch]:
    """Every rotation of a deal, or none: a deal is stored only when all are done."""
    return [_match(*row) for row in db.rows(f"{_SELECT} AND deal = ? ORDER BY rotation", event, deal)]


def of_event(db: Database, event: EventProgress) -> Iterator[PlayedMatch]:
    """In schedule order. It reads a page at a time, so a slow reader holds up no writer and may change threads."""
    after, page = -1, _PAGE_DEALS * event.setup.players
    while rows := db.rows(f"{_SELECT} AND deal > ? ORDER BY deal, rotation LIMIT ?", event.id, after, page):
        yield from (_match(*row) for row in rows)
        after = rows[-1][0]


def records(
    db: Database, tournament: Tournament, game: str | None = None, may_read: MayRead = lambda entrant: True
) -> Iterator[dict[str, Any]]:
    """Those of a finished final say how they were drawn, and the first carries the proof."""
    proof = final_secrets.proof_of(db, tournament, tournament.events_of(game))
    heading = {"proof": proof.model_dump(mode="json")} if proof else {}
    key = tournaments.key_of(db, tournament.id)
    entrants = tournaments.entrants(db, tournament.id)
    for event in tournament.events_of(game):
        event_key = tournaments.event_key(key, tournament, event)
        known = possibly_known(db, event.id) if tournament.copied else set()
        draw = final_secrets.draws_of(db, tournament.id, event.id) if proof else None
        for match in of_event(db, event):
            if not entrants.keys() >= set(match.seats):
                entrants = tournaments.entrants(db, tournament.id)
            record = record_of(match, event, event_key, entrants, may_read, tournament.on_server)
            if draw:
                record, heading = {**record, "draw": draw(match.deal).model_dump(), **heading}, {}
            yield {**record, "may_be_known": True} if match.deal in known else record


def record_of(
    match: PlayedMatch,
    event: EventProgress,
    key: Key,
    entrants: Mapping[int, Entrant],
    may_read: MayRead,
    on_server: bool = False,
) -> dict[str, Any]:
    """The match as it is exported."""
    bots = [entrants[id] for id in match.seats]
    noted = [{"seat": seat, "turn": turn, **note._asdict()} for seat, turn, note in match.notes if may_read(bots[seat])]
    return {
        **bare_record(event.setup, match.replay),
        "match": key.match_id(match.deal, match.rotation),
        "deal": key.deal_id(match.deal),
        "bots": [bot.name for bot in bots],
        **({"versions": [bot.version for bot in bots]} if on_server else {}),
        "scores": match.scores,
        "ranks": match.ranks,
        "faults": [
            (fault if may_read(bots[fault.seat]) else fault._replace(message=WITHHELD))._asdict()
            for fault in match.faults
        ],
        **({"notes": noted} if noted else {}),
    }


def _match(
    deal: int, rotation: int, outcome: bytes, faults: str | None, replay: bytes, noted: str | None
) -> PlayedMatch:
    return unpack_match(deal, rotation, outcome, faults, replay, notes.read(noted) or ())
