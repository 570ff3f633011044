"""What the moves of a round of Take That say about the cards that each seat holds."""

from typing import Final

from librt.vecs import append, remove, vec
from mypy_extensions import i64

from arena_engine.games.take_that.moves import COPIES, MIRROR, REACH, TAKE, TWIST, cost
from arena_engine.state import BY_SEAT

# How likely a seat is to hold a card that it would have played, against any other card.
PASSED_TWIST: Final = 0.2
PASSED_LAY: Final = 0.7  # Over the cost of the row that it took instead.
LEAST: Final = 0.1
CODES: Final[i64] = len(COPIES)


def likelihoods(history: vec[i64], seat: i64, hand_size: i64) -> vec[float]:
    """For each card, up to 1. A seat is unlikely to hold one that it would have played, until it has drawn others."""
    kept = 1 - 1 / float(max(hand_size, i64(2)))
    # A card's lack fades with every draw. It is stored over the fading so far, so that one product fades them all.
    lacks = vec[float]([0.0] * CODES)
    fading = 1.0
    row = vec[i64](capacity=16)
    for entry in history:
        move = entry % BY_SEAT
        if entry // BY_SEAT == seat:
            if move < TWIST:
                for card in row:
                    lacks[MIRROR[card]] = (1 - PASSED_TWIST) / fading
            if move == TAKE:
                lack = (1 - max(PASSED_LAY / float(cost(row)), LEAST)) / fading
                for card in range(row[-1] - REACH, min(row[-1] + REACH + 1, CODES)):
                    lacks[card] = max(lacks[card], lack)
            else:
                fading *= kept
        row = row[:0] if move == TAKE else append(row, move) if move < TWIST else remove(row, MIRROR[move - TWIST])
    for card in range(CODES):
        lacks[card] = 1 - fading * lacks[card]
    return lacks
