"""The rules of Dealt as code: the state of a game, and what one seat sees of it."""

from typing import Any, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from arena_engine.cards import (
    as_lists,
    clear,
    empty_hands,
    from_list,
    from_lists,
    inserted,
    sizes,
    sort_from,
    sorted_hands,
    tally,
    with_sorted,
    without,
    zeros,
)
from arena_engine.chance import Guess, Shuffler
from arena_engine.errors import ArenaError
from arena_engine.games.dealt.moves import (
    BY_KIND,
    CARD_CODES,
    CARDS_PLAYED,
    DEEDS,
    DRAW,
    INSERT,
    INSERT_ACTION,
    JOKER,
    NOTATION,
    POSITIONS,
    STOP,
    TAKE,
    at_any_position,
    deed_name,
)
from arena_engine.games.dealt.plays import quick_plays
from arena_engine.hands import StateWithHands
from arena_engine.notation import Notation
from arena_engine.state import NOBODY, State, View
from arena_engine.view_fields import ViewFields

RESERVE_SIZE: Final = 2
CARDS_PER_DRAW: Final = 3
NO_CARD: Final = 0
# Enough for any real view: at worst 3 particular cards of 41 are needed, and then 1 sample in 10**40 fails.
MOST_GUESSES: Final = 1_000_000
DECK: Final = vec[i64]([card for card in range(1, CARD_CODES) for _ in range(4 if card < JOKER else 2)])
COPIES: Final = tally(DECK, CARD_CODES)


@final
class DealtView(View):
    hand: list[int]  # Your cards, in their fixed order.
    hand_sizes: list[int]  # How many cards each seat holds.
    reserves: list[list[int]]  # Each seat's face-up reserve cards, sorted.
    known: list[list[int]]  # The cards that everyone knows each seat to hold, sorted: those taken and not yet played.
    tokens: list[int]  # How many tokens each seat has left.
    in_round: list[int]  # For each seat, 1 while it is still in the round, else 0.
    leader: int  # The seat that leads this trick.
    combinations: list[int]  # Each seat's combination in this trick, as kind * 100 + value; 0 for none.
    to_beat: int  # The best of `combinations`; 0 for none.
    to_draw: int  # The cards that this trick's winner has yet to insert: 3 for each `draw` played.
    inserting: bool  # Whether the trick is over and its winner, who is to move, is inserting a drawn card.
    drawn: int  # The card that you must insert now, or 0.
    pile_size: int  # How many cards are in the pile.
    played: list[int]  # The actual cards played this round, in the order of `history`, each move's sorted.
    unseen: list[int]  # The cards that you cannot place, sorted: the pile, and other hands less `known`.

    def notation(self) -> Notation:
        return NOTATION

    def sample(self, seed: int) -> State:
        state = Dealt()
        guess = Guess(self.unseen, seed)
        state.reserves = from_lists(self.reserves)
        state.known = from_lists(self.known)
        state.tokens = from_list(self.tokens)
        state.in_round = from_list(self.in_round)
        state.leader = self.leader
        state.combinations = from_list(self.combinations)
        state.to_beat = self.to_beat
        state.to_draw = self.to_draw
        state.inserting = self.inserting
        state.played = from_list(self.played)
        state.hands = empty_hands(self.players)
        state.hands[self.seat] = from_list(self.hand)
        if self.to_move != self.seat and self.to_move != NOBODY:
            state.hands[self.to_move] = self._guess_hand_to_move(guess)
        for seat in range(i64(self.players)):
            if seat != self.seat and seat != self.to_move:
                state.hands[seat] = self._guess_hand(guess, seat)
        state.drawn = guess.card() if self.inserting and self.drawn == NO_CARD else self.drawn
        state.pile = guess.rest()
        state.resume(self, seed)
        return state

    def _guess_hand(self, guess: Guess, seat: i64) -> vec[i64]:
        known = self.known[seat]
        hand = guess.take(self.hand_sizes[seat] - len(known))
        for card in known:
            hand = inserted(hand, guess.rng.below(len(hand) + 1), card)
        return hand

    def _guess_hand_to_move(self, guess: Guess) -> vec[i64]:
        """A seat with no move would have lost already, so the seat to move holds a hand that has one."""
        seat = self.to_move
        for _ in range(MOST_GUESSES):
            hand = self._guess_hand(guess, seat)
            if self.inserting or len(self.reserves[seat]) > 0 or len(quick_plays(hand, self.to_beat)) > 0:
                return hand
            guess.put_back(len(hand) - len(self.known[seat]))
        raise ArenaError(f"No game has this view: seat {seat} is to move, but no hand would give it a move.")


@final
class Dealt(StateWithHands):
    reserves: vec[vec[i64]]
    known: vec[vec[i64]]
    tokens: vec[i64]
    in_round: vec[i64]
    leader: i64
    combinations: vec[i64]
    to_beat: i64
    to_draw: i64
    inserting: bool
    drawn: i64
    pile: vec[i64]
    played: vec[i64]

    def find_moves(self) -> vec[i64]:
        hand = self.hands[self.to_move]
        if self.inserting:
            return at_any_position(INSERT_ACTION, len(hand))
        moves = quick_plays(hand, self.to_beat)
        if self.to_move != self.leader:
            previous: i64 = NO_CARD
            for card in self.reserves[self.to_move]:
                if card != previous:
                    moves = extend(moves, at_any_position(INSERT_ACTION + card, len(hand)))
                previous = card
        return moves

    def play(self, move: i64) -> None:
        seat = self.to_move
        deed, position = DEEDS[move // POSITIONS], move % POSITIONS
        kind = deed // BY_KIND
        self.make_public(seat, deed)
        if kind == INSERT:
            self.insert_drawn_card(seat, position)
        elif kind == TAKE:
            self.take_reserve(seat, deed % BY_KIND, position)
            self.pass_turn(seat)
        else:
            self.play_cards(seat, deed, position)
            if kind == STOP:
                self.award_trick(seat)
            else:
                self.pass_turn(seat)

    def start_round(self, leader: i64) -> None:
        hand_size: i64 = 7 if self.players == 5 else 10
        cards = self.shuffle(DECK)
        self.hands = empty_hands(self.players)
        for seat in range(self.players):
            self.hands[seat] = cards[seat * hand_size : (seat + 1) * hand_size]
        self.reserves = sorted_hands(cards[self.players * hand_size :], self.players, RESERVE_SIZE)
        self.pile = cards[self.players * (hand_size + RESERVE_SIZE) :]
        self.known = empty_hands(self.players)
        self.in_round = vec[i64]([1] * self.players)
        self.played = vec[i64](capacity=len(DECK))
        self.clear_history()
        self.start_trick(leader)

    def start_trick(self, leader: i64) -> None:
        self.leader = leader
        clear(self.combinations)
        self.to_beat = self.to_draw = 0
        self.inserting = False
        self.drawn = NO_CARD
        self.give_turn(leader)

    def play_cards(self, seat: i64, deed: i64, position: i64) -> None:
        kind = deed // BY_KIND
        first: i64 = len(self.played)
        for _card in range(CARDS_PLAYED[kind]):
            card = self.take_from_hand(seat, position)
            self.played = append(self.played, card)
            if card in self.known[seat]:
                self.known[seat] = without(self.known[seat], card)
        sort_from(self.played, first)  # Their order in the hand is the seat's secret.
        if kind == DRAW:
            self.to_draw += CARDS_PER_DRAW
        elif kind != STOP:
            self.combinations[seat] = self.to_beat = deed
        if self.narration:
            cards = list(self.played[first:])
            shown = f" ({NOTATION.name_cards(cards)})" if len(cards) > 1 or cards[0] == JOKER else ""
            self.narration.tell(seat, f"plays {deed_name(deed)}{shown}")

    def take_reserve(self, seat: i64, card: i64, position: i64) -> None:
        self.reserves[seat] = without(self.reserves[seat], card)
        self.insert_in_hand(seat, position, card)
        self.known[seat] = with_sorted(self.known[seat], card)
        if self.narration:
            words = f"takes its reserve card {NOTATION.card_name(card)}"
            self.narration.tell_secret(seat, f"{words} to position {position}", words)

    def pass_turn(self, seat: i64) -> None:
        seat = self.next_in_round(seat, 1)
        if seat == self.leader:
            best = self.best_combination_in_round()
            self.award_trick(self.leader if best == NOBODY else best)
            return
        self.give_turn(seat)
        if len(self.legal) == 0:
            if self.narration:
                self.narration.tell(seat, "has no move")
            self.end_round(vec[i64]([seat]))

    def next_in_round(self, seat: i64, steps: i64) -> i64:
        seat = self.left_of(seat, steps)
        while self.in_round[seat] == 0:
            seat = self.left_of(seat, steps)
        return seat

    def best_combination_in_round(self) -> i64:
        """The seat that played it, or NOBODY."""
        best_seat: i64 = NOBODY
        best: i64 = 0
        for seat in range(self.players):
            if self.combinations[seat] * self.in_round[seat] > best:
                best_seat, best = seat, self.combinations[seat]
        return best_seat

    def award_trick(self, winner: i64) -> None:
        if self.narration:
            self.narration.tell(winner, f"wins the trick{f' and draws {self.to_draw} cards' if self.to_draw else ''}")
        self.draw_or_end_trick(winner)

    def draw_or_end_trick(self, winner: i64) -> None:
        self.inserting = self.to_draw > 0
        if self.inserting:
            self.drawn = self.pile[0]
            self.pile = self.pile[1:]
            self.give_turn(winner)
        else:
            self.drawn = NO_CARD
            self.end_trick(winner)

    def insert_drawn_card(self, seat: i64, position: i64) -> None:
        self.insert_in_hand(seat, position, self.drawn)
        self.to_draw -= 1
        if self.narration:
            words = f"inserts {NOTATION.card_name(self.drawn)} at position {position}"
            self.narration.tell_secret(seat, words, "inserts a drawn card")
        self.draw_or_end_trick(seat)

    def end_trick(self, winner: i64) -> None:
        remaining: i64 = 0
        for hand in self.hands:
            remaining += i64(len(hand) > 0)
        if remaining == 0:
            self.end_round(
                vec[i64]([seat for seat in range(self.players) if self.in_round[seat] == 1 and seat != winner])
            )
            return
        for seat in range(self.players):
            if self.in_round[seat] == 1 and len(self.hands[seat]) == 0:
                self.in_round[seat] = 0
                if self.narration:
                    self.narration.tell(seat, "is out of cards and safe")
        if remaining == 1:
            self.end_round(vec[i64]([self.next_in_round(winner, 1)]))
        else:
            self.start_trick(self.next_leader(winner))

    def next_leader(self, winner: i64) -> i64:
        if self.in_round[winner]:
            return winner
        best = self.best_combination_in_round()
        return best if best != NOBODY else self.next_in_round(winner, self.players - 1)

    def end_round(self, losers: vec[i64]) -> None:
        all_paid = True
        for seat in losers:
            if self.narration:
                self.narration.tell(
                    seat, f"loses the round and {'pays a token' if self.tokens[seat] else 'cannot pay'}"
                )
            if self.tokens[seat] > 0:
                self.tokens[seat] -= 1
            else:
                self.points[seat] = 0
                all_paid = False
        if not all_paid:
            self.finish()
        elif self.next_round():
            self.start_round(losers[0] if len(losers) == 1 else self.players - 1)

    def empty_view(self) -> View:
        return DealtView()

    def show(self, seat: i64, view: ViewFields) -> None:
        view.numbers("hand", self.hands[seat])
        view.numbers("hand_sizes", sizes(self.hands))
        view.lists("reserves", self.reserves)
        view.lists("known", self.known)
        view.numbers("tokens", self.tokens)
        view.numbers("in_round", self.in_round)
        view.number("leader", self.leader)
        view.numbers("combinations", self.combinations)
        view.number("to_beat", self.to_beat)
        view.number("to_draw", self.to_draw)
        view.flag("inserting", self.inserting)
        drawn = self.drawn if seat == self.to_move else i64(NO_CARD)
        view.number("drawn", drawn)
        view.number("pile_size", len(self.pile))
        view.numbers("played", self.played)
        unseen = COPIES[:]
        for card in self.played:
            unseen[card] -= 1
        for other in range(self.players):
            for card in self.reserves[other]:
                unseen[card] -= 1
            placed = self.hands[other] if other == seat else self.known[other]
            for card in placed:
                unseen[card] -= 1
        if drawn != NO_CARD:
            unseen[drawn] -= 1
        view.tallied("unseen", unseen)

    def secrets(self) -> dict[str, Any]:
        return {"hands": as_lists(self.hands), "drawn": self.drawn}

    def clone(self) -> State:
        twin = Dealt()
        twin.copy_from(self)
        self.share_hands_with(twin)
        twin.reserves = self.reserves[:]
        twin.known = self.known[:]
        twin.tokens = self.tokens[:]
        twin.in_round = self.in_round[:]
        twin.leader = self.leader
        twin.combinations = self.combinations[:]
        twin.to_beat = self.to_beat
        twin.to_draw = self.to_draw
        twin.inserting = self.inserting
        twin.drawn = self.drawn
        twin.pile = self.pile
        twin.played = self.played[:]
        return twin

    def notation(self) -> Notation:
        return NOTATION


def start(players: i64, shuffler: Shuffler, tokens: i64) -> State:
    state = Dealt()
    state.open(players, shuffler)
    state.points = vec[i64]([1] * players)
    state.tokens = vec[i64]([tokens] * players)
    state.combinations = zeros(players)
    state.start_round(0)
    return state
