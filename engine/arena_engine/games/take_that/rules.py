"""The rules of Take That as code: the state of a game, and what one seat sees of it."""

from typing import Any, Final, final

from librt.vecs import append, remove, vec
from mypy_extensions import i64

from arena_engine.cards import (
    as_lists,
    empty_hands,
    from_list,
    sizes,
    sorted_hands,
    with_last,
)
from arena_engine.chance import EVEN_ODDS, Guess, Shuffler
from arena_engine.errors import counted
from arena_engine.games.take_that.moves import (
    COPIES,
    DECK,
    MIRROR,
    NOTATION,
    TAKE,
    TWIST,
    TWIST_POINTS,
    cost,
    quick_moves,
)
from arena_engine.hands import StateWithHands
from arena_engine.notation import Notation
from arena_engine.state import State, View
from arena_engine.view_fields import ViewFields

USUAL_ROW: Final = 12  # Room for this many cards saves allocations.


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
        return self.sample_by(EVEN_ODDS, seed)

    def sample_by(self, odds: vec[vec[i64]], seed: int) -> State:
        state = TakeThat()
        guess = Guess(self.unseen, seed)
        state.expert = self.expert
        state.rounds = self.rounds
        state.hands = guess.sorted_hands(self.seat, self.hand, self.hand_sizes, odds)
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
class TakeThat(StateWithHands):
    expert: bool
    rounds: i64
    row: vec[i64]
    pile: vec[i64]
    drawn: i64  # How many cards have left the top of `pile`, which clones share.
    penalties: vec[vec[i64]]

    def find_moves(self) -> vec[i64]:
        return quick_moves(self.hands[self.to_move], self.row)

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
        self.row = vec[i64](capacity=USUAL_ROW)
        self.penalties = empty_hands(self.players)
        self.clear_history()
        self.give_turn(self.round % self.players)

    def pile_size(self) -> i64:
        return len(self.pile) - self.drawn

    def draw(self) -> i64:
        self.drawn += 1
        return self.pile[self.drawn - 1]

    def replace_card(self, seat: i64, card: i64) -> None:
        if self.pile_size() > 0:
            self.exchange_in_hand(seat, card, self.draw())
        else:
            self.remove_from_hand(seat, card)

    def lay(self, seat: i64, card: i64) -> None:
        self.row = append(self.row, card)
        self.replace_card(seat, card)
        if self.narration:
            self.narration.tell(seat, f"lays {card}")

    def twist(self, seat: i64, card: i64) -> None:
        self.row = remove(self.row, MIRROR[card])
        self.points[seat] += TWIST_POINTS
        self.replace_card(seat, card)
        if self.narration:
            self.narration.tell(seat, f"twists {MIRROR[card]} away with {card} and scores {TWIST_POINTS}")

    def take_row(self, seat: i64) -> None:
        self.points[seat] -= cost(self.row)
        if self.narration:
            self.narration.tell(seat, f"takes {NOTATION.name_cards(list(self.row))} and loses {cost(self.row)}")
        if self.expert and len(self.row) == 1 and self.pile_size() > 0:
            self.penalties[seat] = with_last(self.penalties[seat], self.draw())
            if self.narration:
                self.narration.tell(seat, "takes a penalty card face down")
        self.row = vec[i64](capacity=USUAL_ROW)

    def end_round(self) -> None:
        for seat in range(self.players):
            cards = self.penalties[seat]
            self.points[seat] -= cost(cards)
            if self.narration and len(cards) > 0:
                self.narration.tell(seat, f"loses {cost(cards)} for {counted(len(cards), 'penalty card')}")
        if self.round + 1 == self.rounds:
            self.finish()
        else:
            if self.narration:
                self.narration.list_by_seat("The round ends. Totals", list(self.points))
            self.show_round_end()
            self.round += 1
            self.start_round()

    def empty_view(self) -> View:
        return TakeThatView()

    def show(self, seat: i64, view: ViewFields) -> None:
        view.flag("expert", self.expert)
        view.number("rounds", self.rounds)
        view.numbers("hand", self.hands[seat])
        view.numbers("hand_sizes", sizes(self.hands))
        view.numbers("row", self.row)
        view.number("pile_size", self.pile_size())
        view.numbers("penalty_counts", sizes(self.penalties))
        unseen = COPIES[:]
        for card in self.hands[seat]:
            unseen[card] = 0
        for entry in self.history:
            unseen[entry % TWIST] = 0
        view.tallied("unseen", unseen)

    def secrets(self) -> dict[str, Any]:
        return {"hands": as_lists(self.hands), "penalties": as_lists(self.penalties)}

    def clone(self) -> State:
        twin = TakeThat()
        twin.copy_from(self)
        twin.expert = self.expert
        twin.rounds = self.rounds
        self.share_hands_with(twin)
        twin.row = self.row[:]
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
