"""What one to three neighbouring cards of Dealt can be played as, and how much of a burden they are to a hand."""

from typing import Final

from librt.vecs import vec
from mypy_extensions import i16, i64

from arena_engine.games.dealt.moves import BY_KIND, CARD_CODES, CARDS_PLAYED, DEEDS, JOKER, RUN2, SOLO, STOP_CARD
from arena_engine.games.dealt.plays import STANDS_FOR, combinations
from arena_engine.games.dealt.rules import NO_CARD

# A hand's burden is about the number of turns that it takes to play. A stronger combination is less of one.
RUN2_BURDEN: Final = 0.64
PAIR_BURDEN: Final = 0.34
RUN3_BURDEN: Final = 0.0
TRIPLE_BURDEN: Final = 0.22
SOLO_RELIEF: Final = 0.02  # For each point of a single card's value.
VALUE_RELIEF: Final = 0.018  # The same for two or three cards.
JOKER_BURDEN: Final = 0.25
STOP_BURDEN: Final = -0.12
DRAW_BURDEN: Final = 0.13
IMPOSSIBLE: Final = 30.0
TURN: Final = 1000  # Burdens are added up as whole numbers of this many to a turn, which keeps their table small.


def _strongest(cards: i64) -> i64:
    first, second, third = cards % CARD_CODES, cards // CARD_CODES % CARD_CODES, cards // CARD_CODES // CARD_CODES
    actions = combinations(STANDS_FOR[first], STANDS_FOR[second], STANDS_FOR[third])
    deed: i64 = DEEDS[int(actions).bit_length() - 1] if actions else 0
    return deed * i64(CARDS_PLAYED[deed // BY_KIND] == 1 + i64(second != NO_CARD) + i64(third != NO_CARD))


def _burden(cards: i64) -> float:
    if JOKER <= cards < CARD_CODES:
        return JOKER_BURDEN if cards == JOKER else STOP_BURDEN if cards == STOP_CARD else DRAW_BURDEN
    deed = i64(COMBINATIONS[cards])
    if deed == 0:
        return IMPOSSIBLE
    kind, value = deed // BY_KIND, float(deed % BY_KIND)
    if kind == SOLO:
        return 1 - SOLO_RELIEF * value
    return [RUN2_BURDEN, PAIR_BURDEN, RUN3_BURDEN, TRIPLE_BURDEN][kind - RUN2] - VALUE_RELIEF * value


# The cards are the digits of the index in base 16, in any order.
_GROUPS: Final = CARD_CODES * CARD_CODES * CARD_CODES
COMBINATIONS: Final = vec[i16]([int(_strongest(cards)) for cards in range(_GROUPS)])  # The best deed of them all, or 0.
BURDENS: Final = vec[i16]([int(TURN * _burden(cards)) for cards in range(_GROUPS)])  # Of playing them in one turn.
