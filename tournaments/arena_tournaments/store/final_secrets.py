"""The secrets that a server commits to. One is always waiting for the next final, and is revealed when that is over."""

import json
import secrets
import time
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from typing import Final

from arena_tournaments.model.entrants import Entrant
from arena_tournaments.model.keys import Key
from arena_tournaments.model.proofs import Draw, Entry, GameDeals, Proof, Revealed, commitment_to, final_key
from arena_tournaments.store import rounds, tournaments
from arena_tournaments.store.database import Database
from arena_tournaments.store.tournaments import EventProgress, State, Tournament

_SECRET_BYTES: Final = 32


def keep_one_waiting(db: Database) -> None:
    db.execute(
        "INSERT INTO secrets (secret, published) SELECT ?, ? "
        "WHERE NOT EXISTS (SELECT 1 FROM secrets WHERE tournament IS NULL)",
        *(secrets.token_bytes(_SECRET_BYTES), time.time()),
    )


def next_commitment(db: Database) -> str:
    """To the secret that the next final will take. Empty in a data folder that no server has used."""
    secret = _waiting(db)
    return commitment_to(secret) if secret else ""


def commitments_of(db: Database, tournament: int) -> list[str]:
    rows = db.rows("SELECT secret FROM secrets WHERE tournament = ? ORDER BY id", tournament)
    return [commitment_to(secret) for (secret,) in rows]


def next_key(db: Database, entrants: Iterable[Entrant]) -> Key:
    """Call `take` in the same transaction."""
    secret = _waiting(db)
    assert secret, "a server commits to a secret as it starts"
    return final_key(secret, _digests(entrants))


def take(db: Database, tournament: int, entrants: Iterable[Entrant], first_deal: int = 0) -> None:
    query = "UPDATE secrets SET tournament = ?, first_deal = ?, digests = ? WHERE tournament IS NULL"
    db.execute(query, tournament, first_deal, json.dumps(_digests(entrants)))
    keep_one_waiting(db)


def proof_of(db: Database, tournament: Tournament, events: Sequence[EventProgress]) -> Proof | None:
    """None until it is finished: a cancelled one can be resumed, and its secret would give away the deals to come."""
    with db.transaction(writing=False):
        rows = db.rows(
            "SELECT secret, published, first_deal, digests FROM secrets "
            "JOIN tournaments ON tournaments.id = tournament WHERE tournament = ? AND state = ? ORDER BY secrets.id",
            *(tournament.id, State.FINISHED.value),
        )
        if not rows:
            return None
        plan, games = tournaments.load_plan(db, tournament), []
        for event in events:
            setup, fillers = event.setup, list(plan.event(event.id).fillers)
            played = db.rows("SELECT deal FROM matches WHERE event = ? AND rotation = 0 ORDER BY deal", event.id)
            deals = list(rounds.runs_of(deal for (deal,) in played))
            games.append(
                GameDeals(
                    game=setup.game.id,
                    digest=setup.game.digest,
                    players=setup.players,
                    options=setup.options,
                    fillers=fillers,
                    deals=deals,
                )
            )
    revealed = [
        Revealed(
            commitment=commitment_to(secret),
            secret=secret.hex(),
            published=at,
            first_deal=first,
            digests=json.loads(digests),
        )
        for secret, at, first, digests in rows
    ]
    entries = [
        Entry(bot=bot.name, version=bot.version, digest=bot.digest, fresh_cards=not bot.can_replay_deals)
        for bot in plan.entrants.values()
    ]
    return Proof(secrets=revealed, entries=entries, games=games)


def draws_of(db: Database, tournament: int, event: int) -> Callable[[int], Draw]:
    """Gives a function from a deal's number to its draw."""
    fixtures = [fixture for each in rounds.stored(db, tournament) for fixture in each if fixture.event == event]
    fixtures.sort(key=lambda fixture: fixture.first)

    def draw(number: int) -> Draw:
        fixture = fixtures[bisect_right(fixtures, number, key=lambda fixture: fixture.first) - 1]
        return Draw(number=number, lineup=list(fixture.lineup), earlier=fixture.earlier + number - fixture.first)

    return draw


def _waiting(db: Database) -> bytes | None:
    secret: bytes | None = db.value("SELECT secret FROM secrets WHERE tournament IS NULL")
    return secret


def _digests(entrants: Iterable[Entrant]) -> list[str]:
    return sorted(entrant.digest for entrant in entrants if entrant.digest)
