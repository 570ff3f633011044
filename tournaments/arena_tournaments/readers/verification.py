"""Checks the deals of an export against the secrets that it reveals."""

from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from arena_engine import Game
from arena_engine.errors import ArenaError, counted
from arena_engine.general.state import GeneralState
from arena_engine.records import game_of, replay
from arena_tournaments.model.deals import Fixture
from arena_tournaments.model.plan import Event
from arena_tournaments.model.proofs import Draw, Proof, commitment_to
from arena_tournaments.readers.records import read_records

Model = TypeVar("Model", bound=BaseModel)


class NotVerified(ArenaError):
    """The file could be read, and is not the export that its proof describes."""


class Verification:
    """Making one checks the file. `commitments` are those that the reader saw published; with none, any will do."""

    def __init__(self, path: Path, commitments: Collection[str] = (), games: Iterable[Game] = ()) -> None:
        self.proof = _find_proof(path)
        self.matches = 0
        # Those in which a bot dialled in, so that only their seats could be checked.
        self.with_fresh_cards = 0
        self._check_secrets(commitments)
        key = self.proof.key()
        # Lacking a game's files says nothing against the export.
        self._games = [game_of(each.game, each.digest, games) for each in self.proof.games if each.digest]
        try:
            setups = [
                game_of(each.game, each.digest, self._games).setup(each.players, each.options)
                for each in self.proof.games
            ]
        except ArenaError as error:
            raise NotVerified(f"Its proof is damaged: {error}") from None
        self._events = {
            setup.game.id: Event(0, setup, key.for_game(setup.game.id), fillers=tuple(each.fillers))
            for setup, each in zip(setups, self.proof.games, strict=True)
        }
        # By game, then by the deal's number: its draw, and the rotations that were found.
        self._found: dict[str, dict[int, tuple[Draw, set[int]]]] = {game: {} for game in self._events}
        for line, record in read_records(path):
            try:
                self._check_record(record)
            except ArenaError as error:
                raise NotVerified(f"Line {line}: {error}") from None
        self._check_whole()

    @property
    def deals(self) -> int:
        return sum(map(len, self._found.values()))

    def _check_secrets(self, commitments: Collection[str]) -> None:
        entered = Counter(entry.digest for entry in self.proof.entries if entry.digest)
        for each in self.proof.secrets:
            if commitment_to(bytes.fromhex(each.secret)) != each.commitment:
                raise NotVerified(f"The secret that it reveals is not the one behind the commitment {each.commitment}.")
            if commitments and each.commitment not in commitments:
                raise NotVerified(
                    f"Its deals come from the commitment {each.commitment}, which is not one that you gave."
                )
            # An extension may have added entries, which only its own key and later ones hold.
            if Counter(each.digests) - entered or (each is self.proof.secrets[-1] and entered != Counter(each.digests)):
                raise NotVerified("Its key was not made from the digests of its entries.")

    def _check_record(self, record: Any) -> None:
        played = replay(record, self._games)
        event, draw = self._events.get(played.setup.game.id), _parsed(Draw, record.get("draw"), "draw")
        if event is None or event.setup != played.setup:
            raise NotVerified("the proof has no such game, with these players and options.")
        where, key = f"deal {draw.number} of {event.setup.game.id}", event.key
        ids = [key.match_id(draw.number, rotation) for rotation in range(event.setup.players)]
        if record.get("match") not in ids or record.get("deal") != key.deal_id(draw.number):
            raise NotVerified(f"this is not a match of {where}: its ids do not come from the key.")
        rotation = ids.index(record["match"])
        first, rotations = self._found[event.setup.game.id].setdefault(draw.number, (draw, set()))
        if rotation in rotations:
            raise NotVerified(f"this match of {where} is in the file twice.")
        rotations.add(rotation)
        known = range(1, len(self.proof.entries) + 1)
        if (
            draw != first
            or len(draw.lineup) > len(ids)
            or not all(id in known for id in (*draw.lineup, *event.fillers))
        ):
            raise NotVerified(f"this is not the line-up of {where}.")
        deal = event.deal(Fixture(0, tuple(sorted(draw.lineup)), draw.number, 1, draw.earlier), draw.number)
        seated = [self.proof.entries[id - 1] for id in deal.rotated(rotation)]
        if (played.bots, record.get("versions")) != ([bot.bot for bot in seated], [bot.version for bot in seated]):
            raise NotVerified(f"the bots do not sit as the key seats them in {where}.")
        if not played.finished:
            raise NotVerified(f"this match of {where} is unfinished.")
        self.matches += 1
        if any(bot.fresh_cards for bot in seated):
            self.with_fresh_cards += 1
            return
        state = event.setup.new_game(key.deal_seed(draw.number))
        try:
            for move in played.moves:
                state.apply(move)
            is_dealt = [list(cards) for cards in state.shuffles()] == played.shuffles
            if isinstance(state, GeneralState):
                *_, last = played.positions()
                is_dealt = isinstance(last, GeneralState) and last.transcript() == state.transcript()
        except ArenaError:
            is_dealt = False
        if not is_dealt:
            raise NotVerified(f"these are not the cards that the key gives {where}.")

    def _check_whole(self) -> None:
        for each, (game, found) in zip(self.proof.games, self._found.items(), strict=False):
            unlisted = set(found)
            for number in (number for first, length in each.deals for number in range(first, first + length)):
                if missing := each.players - (len(found[number][1]) if number in unlisted else 0):
                    raise NotVerified(
                        f"Deal {number} of {game} lacks {counted(missing, 'match')} of its {each.players}."
                    )
                unlisted.remove(number)
            if unlisted:
                raise NotVerified(f"Deal {min(unlisted)} of {game} is not one that the tournament played.")


def _find_proof(path: Path) -> Proof:
    for _, record in read_records(path):
        if isinstance(record, dict) and "proof" in record:
            return _parsed(Proof, record["proof"], "proof")
    raise NotVerified(
        "It holds no proof. That is in the first record of a server's final, once the final is finished: "
        "export it again then."
    )


def _parsed(model: type[Model], value: Any, name: str) -> Model:
    try:
        return model.model_validate(value)
    except ValidationError:
        raise NotVerified(f"its {name} is missing or damaged.") from None
