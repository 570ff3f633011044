"""Take That: stay within ten of the last card, twist a mirror image away, or take the row."""

from typing import Any, Final, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import (
    NO_CARDS,
    as_list,
    as_lists,
    empty_hands,
    exchanged,
    from_list,
    sizes,
    sorted_hands,
    spread,
    tally,
    with_last,
    without,
    zeros,
)
from arena_engine.chance import Guess, Shuffler
from arena_engine.errors import counted
from arena_engine.game import Game
from arena_engine.notation import MoveParts, Notation
from arena_engine.options import Number, Switch
from arena_engine.state import BY_SEAT, State, View

RULES: Final = """\
The 79 cards run from 12 to 98, leaving out the multiples of 10. Those with two equal digits are toads. Every seat gets
9 cards (8 with 4 seats), and the rest are the pile. The seats build one row together. On its turn a seat does one of:

- `lay` a card at the end of the row, at most 10 away from the card there. An empty row takes any card.
- `twist` a card whose mirror image (94 for 49) lies anywhere in the row. The two leave play and score 2 points.
- `take` the whole row, losing 5 points for each toad and 1 for each other card, and then lay a card to start a new one.

After laying or twisting, the seat draws a card while the pile lasts, and the turn passes clockwise. Once the pile is
gone, the next move that empties the row ends the round. Cards in hand count nothing. The highest total wins."""

HOUSE_RULINGS: Final = (
    "Seat 0 opens the first round, seat 1 the second, and so on round the table.",
    "A game may be a single round.",
    "Nobody sees an `expert` penalty card, or what it costs, until the round ends. An empty pile gives none.",
    "Cards that were once face up stay known to every seat.",
)

CODES: Final = """\
A card's code is its number.

| Move | Number |
|---|---|
| `take` | 0 |
| `lay 34` | the card: 34 |
| `twist 94` | 100 + the card from the hand: 194 |

An entry of `history` is `seat * 1000 + move`."""

TAKE: Final = 0
TWIST: Final = 100
REACH: Final = 10
TWIST_POINTS: Final = 2
TOAD_COST: Final = 5
DECK: Final = vec[i64]([card for card in range(12, 99) if card % 10])
COPIES: Final = tally(DECK, 100)
MIRROR: Final = vec[i64]([card % 10 * 10 + card // 10 for card in range(100)])
# A bit that each card shares with its mirror image and no other, so that a row's cards fit in one integer.
_PAIRS: Final = sorted({min(card, int(MIRROR[card])) for card in list(DECK)})
PAIR_BIT: Final = vec[i64](
    [1 << _PAIRS.index(min(card, int(MIRROR[card]))) if COPIES[card] else 0 for card in range(100)]
)


def cost(cards: vec[i64]) -> i64:
    total: i64 = 0
    for card in cards:
        total += TOAD_COST if MIRROR[card] == card else 1
    return total


@final
class TakeThatView(View):
    expert: bool  # The option: taking a row of one card costs a hidden penalty card too.
    rounds: int  # The option: how many rounds the game has.
    hand: list[int]  # Your cards, lowest first.
    hand_sizes: list[int]  # How many cards each seat holds.
    row: list[int]  # The row, from left to right. A card is laid next to the last.
    pile_size: int  # How many cards are left to draw.
    penalty_counts: list[int]  # How many hidden penalty cards each seat has. `scores` leaves them out.
    unseen: list[int]  # The cards in other hands, in the pile and among the penalty cards, lowest first.

    def notation(self) -> Notation:
        return NOTATION

    def sample(self, seed: int) -> State:
        state = TakeThat()
        guess = Guess(self.unseen, seed)
        state.expert = self.expert
        state.rounds = self.rounds
        state.hands = guess.sorted_hands(self.seat, self.hand, self.hand_sizes)
        state.row = from_list(self.row)
        state.penalties = empty_hands(self.players)
        if self.expert:
            for seat in range(i64(self.players)):
                state.penalties[seat] = guess.take(self.penalty_counts[seat])
        state.pile = guess.take(self.pile_size)
        state.drawn = 0
        state.resume(self, seed)
        return state


@final
class TakeThat(State):
    expert: bool
    rounds: i64
    hands: vec[vec[i64]]
    row: vec[i64]
    pile: vec[i64]
    drawn: i64  # How many cards have left the top of `pile`, which clones share.
    penalties: vec[vec[i64]]

    def find_moves(self) -> vec[i64]:
        hand, row = self.hands[self.to_move], self.row
        if len(row) == 0:
            return hand
        moves = zeros(2 * len(hand) + 1)
        count: i64 = 0
        last = row[len(row) - 1]
        # Each move is written, and then counted only if it is legal: there is no branch to mispredict.
        for card in hand:
            moves[count] = card
            count += i64(card >= last - REACH) & i64(card <= last + REACH)
        pairs: i64 = 0
        for card in row:
            pairs |= PAIR_BIT[card]
        for card in hand:
            moves[count] = TWIST + card
            count += i64(pairs & PAIR_BIT[card] != 0)
        moves[count] = TAKE
        return moves[: count + 1]

    def play(self, move: i64) -> None:
        seat = self.to_move
        pile_was_empty = self.pile_size() == 0
        self.make_public(seat, move)
        if move == TAKE:
            self.take_row(seat)
        elif move > TWIST:
            self.twist(seat, move - TWIST)
        else:
            self.lay(seat, move)
        if pile_was_empty and len(self.row) == 0:
            self.end_round()
        else:
            self.give_turn(seat if move == TAKE else self.left_of(seat))

    def start_round(self) -> None:
        hand_size: i64 = 8 if self.players == 4 else 9
        self.pile = self.shuffle(DECK)
        self.hands = sorted_hands(self.pile, self.players, hand_size)
        self.drawn = self.players * hand_size
        self.row = NO_CARDS
        self.penalties = empty_hands(self.players)
        self.clear_history()
        self.give_turn(self.round % self.players)

    def pile_size(self) -> i64:
        return len(self.pile) - self.drawn

    def draw(self) -> i64:
        self.drawn += 1
        return self.pile[self.drawn - 1]

    def replace_card(self, seat: i64, card: i64) -> None:
        hand = self.hands[seat]
        self.hands[seat] = exchanged(hand, card, self.draw()) if self.pile_size() > 0 else without(hand, card)

    def lay(self, seat: i64, card: i64) -> None:
        self.row = with_last(self.row, card)
        self.replace_card(seat, card)
        if self.story:
            self.story.tell(seat, f"lays {card}")

    def twist(self, seat: i64, card: i64) -> None:
        self.row = without(self.row, MIRROR[card])
        self.points[seat] += TWIST_POINTS
        self.replace_card(seat, card)
        if self.story:
            self.story.tell(seat, f"twists {MIRROR[card]} away with {card} and scores {TWIST_POINTS}")

    def take_row(self, seat: i64) -> None:
        self.points[seat] -= cost(self.row)
        if self.story:
            self.story.tell(seat, f"takes {NOTATION.name_cards(list(self.row))} and loses {cost(self.row)}")
        if self.expert and len(self.row) == 1 and self.pile_size() > 0:
            self.penalties[seat] = with_last(self.penalties[seat], self.draw())
            if self.story:
                self.story.tell(seat, "takes a penalty card face down")
        self.row = NO_CARDS

    def end_round(self) -> None:
        for seat in range(self.players):
            cards = self.penalties[seat]
            self.points[seat] -= cost(cards)
            if self.story and len(cards) > 0:
                self.story.tell(seat, f"loses {cost(cards)} for {counted(len(cards), 'penalty card')}")
        if self.round + 1 == self.rounds:
            self.finish()
        else:
            if self.story:
                self.story.list_by_seat("The round ends. Totals", list(self.points))
            self.show_round_end()
            self.round += 1
            self.start_round()

    def show(self, seat: i64) -> View:
        view = TakeThatView()
        view.expert = self.expert
        view.rounds = self.rounds
        view.hand = as_list(self.hands[seat])
        view.hand_sizes = sizes(self.hands)
        view.row = as_list(self.row)
        view.pile_size = self.pile_size()
        view.penalty_counts = sizes(self.penalties)
        unseen = COPIES[:]
        for card in self.hands[seat]:
            unseen[card] = 0
        for entry in self.history:
            unseen[entry % BY_SEAT % TWIST] = 0
        view.unseen = as_list(spread(unseen))
        return view

    def secrets(self) -> dict[str, Any]:
        return {"hands": as_lists(self.hands), "penalties": as_lists(self.penalties)}

    def clone(self) -> State:
        twin = TakeThat()
        twin.copy_from(self)
        twin.expert = self.expert
        twin.rounds = self.rounds
        twin.hands = self.hands[:]
        twin.row = self.row
        twin.pile = self.pile
        twin.drawn = self.drawn
        twin.penalties = self.penalties[:]
        return twin

    def notation(self) -> Notation:
        return NOTATION


def start(players: i64, shuffler: Shuffler, expert: bool, rounds: i64) -> State:
    state = TakeThat()
    state.open(players, shuffler)
    state.expert = expert
    state.rounds = rounds
    state.start_round()
    return state


def move_parts(move: int) -> MoveParts:
    return {"kind": "take"} if move == TAKE else {"kind": "twist" if move >= TWIST else "lay", "card": move % TWIST}


NOTATION: Final = Notation(
    card_names={card: str(card) for card in list(DECK)},
    card_fields=("hand", "row", "unseen"),
    move_count=TWIST + 99,
    move_parts=move_parts,
)

GAME: Final = Game(
    id="take-that",
    titles=("Take That",),
    designers=("Andreas Spies", "Reinhard Staupe"),
    seats=range(2, 5),
    rules=RULES,
    house_rulings=HOUSE_RULINGS,
    codes=CODES,
    options=(
        Switch("expert", False, "A seat that takes a row of one card also takes the pile's top card as a penalty."),
        Number("rounds", 2, "How many rounds are played.", 1, 20),
    ),
    view_type=TakeThatView,
    notation=NOTATION,
    start=start,
)
