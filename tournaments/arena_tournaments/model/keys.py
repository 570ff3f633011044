"""Everything random in a tournament, derived from its secret key.

Each use has its own label in the keyed hash, so no value that a bot receives leads back to a deal.
"""

import secrets
import unicodedata
from dataclasses import dataclass
from hashlib import blake2b
from typing import Final, Self

from arena_engine.fast.asking import SEEDS_PER_PAGE, TurnSeeds

KEY_BYTES: Final = 16


@dataclass(frozen=True, repr=False)
class Key:
    secret: bytes
    # Keys that take over, each with the number of the first deal that comes from it, in order.
    later: tuple[tuple[int, "Key"], ...] = ()

    @classmethod
    def new(cls, seed: str | None = None) -> Self:
        """A fresh key, or the one that `seed` fixes."""
        if seed is None:
            return cls(secrets.token_bytes(KEY_BYTES))
        text = unicodedata.normalize("NFC", seed).encode(errors="surrogateescape")
        return cls(blake2b(text, digest_size=KEY_BYTES).digest())

    def for_game(self, game: str) -> Self:
        """The key of one game's matches, which do not depend on what other games are played."""
        later = tuple((first, key.for_game(game)) for first, key in self.later)
        return type(self)(self._hash(f"game {game}", KEY_BYTES), later)

    def for_deal(self, deal: int) -> "Key":
        """The one key from which this deal comes."""
        for first, key in reversed(self.later):
            if deal >= first:
                return key
        return self

    def lineup_seed(self) -> int:
        return int.from_bytes(self._hash("line-ups", 16))

    def seating_seed(self, deal: int) -> int:
        return int.from_bytes(self.for_deal(deal)._hash(f"seating {deal}", 16))

    def deal_seed(self, deal: int) -> int:
        return int.from_bytes(self.for_deal(deal)._hash(f"deal {deal}", 16))

    def deal_id(self, deal: int) -> str:
        """What records call the deal. No bot is told it."""
        return self.for_deal(deal)._hash(f"deal id {deal}", 8).hex()

    def match_id(self, deal: int, rotation: int) -> str:
        return self.for_deal(deal)._hash(f"match {deal} {rotation}", 8).hex()

    def house_seed(self, deal: int, rotation: int) -> int:
        """Each seat takes the stream of its own number."""
        return int.from_bytes(self.for_deal(deal)._hash(f"house {deal} {rotation}", 7))

    def turn_seed(self, deal: int, rotation: int, turn: int) -> int:
        return self.turn_seeds(deal, rotation).at(turn)

    def turn_seeds(self, deal: int, rotation: int) -> TurnSeeds:
        label = f"turns {deal} {rotation} ".encode()
        return TurnSeeds(blake2b(label, key=self.for_deal(deal).secret, digest_size=8 * SEEDS_PER_PAGE))

    def _hash(self, label: str, size: int) -> bytes:
        return blake2b(label.encode(), key=self.secret, digest_size=size).digest()
