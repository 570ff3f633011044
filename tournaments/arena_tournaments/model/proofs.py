"""What lets anyone check a final's deals: a commitment to a secret, the key that comes from it, and the proof."""

from collections.abc import Iterable
from hashlib import blake2b, sha256
from typing import Annotated, Any

from pydantic import BaseModel, Field

from arena_tournaments.model.keys import KEY_BYTES, Key

Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
Number = Annotated[int, Field(ge=0, lt=2**62)]


def commitment_to(secret: bytes) -> str:
    return sha256(secret).hexdigest()


def final_key(secret: bytes, digests: Iterable[str]) -> Key:
    """Nothing else goes into it, not even a name or an order, so that the organiser has nothing to vary."""
    return Key(blake2b("\n".join(sorted(digests)).encode(), key=secret, digest_size=KEY_BYTES).digest())


class Revealed(BaseModel):
    """A secret that dealt a final's deals from `first_deal` on."""

    commitment: Digest
    secret: Digest
    published: Annotated[float, Field(ge=0, lt=1e11)]
    first_deal: Number
    digests: list[Digest]


class Entry(BaseModel):
    bot: str
    version: int | None
    digest: str
    """Empty for a house bot, and for one that dials in."""
    fresh_cards: bool = False
    """Whether each of its matches had cards of its own, which come from no key."""


class GameDeals(BaseModel):
    game: str
    digest: str = ""
    """Of a general game's files."""
    players: int
    options: dict[str, Any]
    fillers: list[int]
    deals: list[tuple[Number, Number]]
    """The numbers of the deals that were played, as the first and the length of each run."""


class Proof(BaseModel):
    """The first record of a finished final's export carries it. An entrant's id is its place in `entries`, from 1."""

    secrets: Annotated[list[Revealed], Field(min_length=1)]
    entries: list[Entry]
    games: list[GameDeals]

    def key(self) -> Key:
        first, *later = (
            (each.first_deal, final_key(bytes.fromhex(each.secret), each.digests)) for each in self.secrets
        )
        return Key(first[1].secret, tuple(later))


class Draw(BaseModel):
    """What each record of such an export says of its deal, so that its cards and seats can be worked out."""

    number: Number
    lineup: Annotated[list[int], Field(min_length=1)]
    earlier: Number
    """How many deals the line-up had had before."""
