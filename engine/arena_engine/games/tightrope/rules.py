"""The rules of Tightrope as code: the state of a game, and what one seat sees of it."""

from typing import Any, Final, final

from librt.vecs import append, extend, vec
from mypy_extensions import i64

from arena_engine.cards import as_lists, from_list, sizes, sorted_hands, zeros
from arena_engine.chance import EVEN_ODDS, Guess, Shuffler
from arena_engine.errors import counted
from arena_engine.hands import StateWithHands
from arena_engine.notation import MoveParts, Notation
from arena_engine.state import BY_SEAT, State, View
from arena_engine.view_fields import ViewFields

HAND_SIZE: Final = 9
HIGHEST_CARD: Final = 50
FACE_DOWN: Final = 0
BLUE_ZERO: Final = 51
RED_ZERO: Final = 52
NUMBER_CARDS: Final = vec[i64](range(1, HIGHEST_CARD + 1))
SCORE_CARDS: Final = vec[i64]([1, 2, 3, 4, 5, 6, 7, 8, 9, BLUE_ZERO, RED_ZERO])


@final
class TightropeView(View):
    tactical: bool  # The option: only 9 number cards a seat are in the deck.
    simultaneous: bool  # The option: a trick's cards stay hidden until all have played.
    hand: list[int]  # Your cards, lowest first.
    hand_sizes: list[int]  # How many cards each seat holds.
    leader: int  # The seat that leads this trick.
    trick: list[int]  # This trick's cards, the leader's first; 0 for another seat's face-down card.
    stake: int  # The sticks at stake in this trick, 1 to 9.
    blue_paid: bool  # Whether the highest card takes blue sticks in this trick.
    red_paid: bool  # Whether the lowest card takes red sticks in this trick.
    score_cards: list[int]  # The score cards turned up this round, in order.
    sticks: list[int]  # Each seat's sticks: blue above zero, red below.
    round_scores: list[int]  # Finished rounds' scores, at round * players + seat; 0 once struck out.
    unseen: list[int]  # The number cards that you have not seen this round, lowest first.

    def notation(self) -> Notation:
        return NOTATION

    def sample(self, seed: int) -> State:
        return self.sample_by(EVEN_ODDS, seed)

    def sample_by(self, odds: vec[vec[i64]], seed: int) -> State:
        state = Tightrope()
        guess = Guess(self.unseen, seed)
        state.tactical = self.tactical
        state.simultaneous = self.simultaneous
        state.hands = guess.sorted_hands(self.seat, self.hand, self.hand_sizes, odds)
        state.leader = self.leader
        state.trick = from_list(self.trick)
        for i in range(len(state.trick)):
            if state.trick[i] == FACE_DOWN:
                state.trick[i] = guess.card()
        state.stake = self.stake
        state.blue_paid = self.blue_paid
        state.red_paid = self.red_paid
        turned = from_list(self.score_cards)
        to_come = vec[i64]([card for card in SCORE_CARDS if card not in turned])
        state.turned = len(turned)
        state.score_cards = extend(turned, guess.rng.shuffled(to_come))
        state.sticks = from_list(self.sticks)
        state.round_scores = from_list(self.round_scores)
        state.resume(self, seed)
        return state


@final
class Tightrope(StateWithHands):
    tactical: bool
    simultaneous: bool
    leader: i64
    trick: vec[i64]
    stake: i64
    blue_paid: bool
    red_paid: bool
    score_cards: vec[i64]
    turned: i64
    sticks: vec[i64]
    round_scores: vec[i64]

    def find_moves(self) -> vec[i64]:
        return self.hands[self.to_move]

    def play(self, move: i64) -> None:
        seat = self.to_move
        self.remove_from_hand(seat, move)
        self.trick = append(self.trick, move)
        if not self.simultaneous:
            self.make_public(seat, move)
        if self.narration:
            words = f"plays {move}"
            self.narration.tell_secret(seat, words, "plays a card face down" if self.simultaneous else words)
        if len(self.trick) < self.players:
            self.give_turn(self.left_of(seat))
        else:
            self.end_trick()

    def deck(self) -> vec[i64]:
        return NUMBER_CARDS[: HAND_SIZE * self.players] if self.tactical else NUMBER_CARDS

    def start_round(self) -> None:
        self.hands = sorted_hands(self.shuffle(self.deck()), self.players, HAND_SIZE)
        self.score_cards = self.shuffle(SCORE_CARDS)
        self.turned = 0
        self.sticks = zeros(self.players)
        self.leader = self.round
        self.clear_history()
        self.start_trick()

    def start_trick(self) -> None:
        self.trick = vec[i64](capacity=self.players)
        self.turn_score_cards()
        self.give_turn(self.leader)

    def turn_score_cards(self) -> None:
        blue_zero = red_zero = False
        while True:
            card = self.score_cards[self.turned]
            self.turned += 1
            if card == BLUE_ZERO:
                blue_zero = True
            elif card == RED_ZERO:
                red_zero = True
            else:
                break
        self.stake = card
        self.blue_paid = red_zero or not blue_zero
        self.red_paid = blue_zero or not red_zero
        if self.narration:
            unpaid = "" if blue_zero == red_zero else f", and {'blue' if blue_zero else 'red'} is not paid"
            self.narration.say(f"The next stake is {card}{unpaid}")

    def end_trick(self) -> None:
        if self.simultaneous:
            self.show_trick()
        highest: i64 = 0
        lowest: i64 = 0
        for i in range(1, self.players):
            if self.trick[i] > self.trick[highest]:
                highest = i
            if self.trick[i] < self.trick[lowest]:
                lowest = i
        if self.blue_paid:
            self.take_sticks(self.left_of(self.leader, highest), self.stake)
        if self.red_paid:
            self.take_sticks(self.left_of(self.leader, lowest), -self.stake)
        if len(self.hands[0]) == 0:
            self.end_round()
        else:
            self.leader = self.left_of(self.leader, highest)
            self.start_trick()

    def show_trick(self) -> None:
        for i in range(self.players):
            self.make_public(self.left_of(self.leader, i), self.trick[i])
            if self.narration:
                self.narration.tell(self.left_of(self.leader, i), f"shows {self.trick[i]}")

    def take_sticks(self, seat: i64, sticks: i64) -> None:
        self.sticks[seat] += sticks
        if self.narration:
            taken = counted(abs(int(sticks)), "blue stick" if sticks > 0 else "red stick")
            self.narration.tell(seat, f"is {'highest' if sticks > 0 else 'lowest'} and takes {taken}")

    def end_round(self) -> None:
        scores = vec[i64]([sticks if sticks > 0 else -sticks for sticks in self.sticks])
        if self.narration:
            self.narration.list_by_seat("The round ends. Sticks left", list(scores))
        self.round_scores = extend(self.round_scores[:], scores)
        for seat in range(self.players):
            self.points[seat] += scores[seat]
            if scores[seat] == 0:
                self.strike_out_worst_round(seat)
        if self.round + 1 == self.players:
            self.finish()
        elif self.next_round():
            self.start_round()

    def strike_out_worst_round(self, seat: i64) -> None:
        worst = seat
        for earlier in range(self.round):
            if self.round_scores[earlier * self.players + seat] > self.round_scores[worst]:
                worst = earlier * self.players + seat
        if self.narration and self.round_scores[worst] > 0:
            self.narration.tell(seat, f"strikes out an earlier {self.round_scores[worst]}")
        self.points[seat] -= self.round_scores[worst]
        self.round_scores[worst] = 0

    def merit(self, seat: i64) -> i64:
        return -self.points[seat]

    def empty_view(self) -> View:
        return TightropeView()

    def show(self, seat: i64, view: ViewFields) -> None:
        view.flag("tactical", self.tactical)
        view.flag("simultaneous", self.simultaneous)
        view.numbers("hand", self.hands[seat])
        view.numbers("hand_sizes", sizes(self.hands))
        view.number("leader", self.leader)
        trick = self.trick_seen_by(seat)
        view.numbers("trick", trick)
        view.number("stake", self.stake)
        view.flag("blue_paid", self.blue_paid)
        view.flag("red_paid", self.red_paid)
        view.numbers("score_cards", self.score_cards[: self.turned])
        view.numbers("sticks", self.sticks)
        view.numbers("round_scores", self.round_scores)
        unseen = vec[i64]([1] * (len(self.deck()) + 1))
        unseen[FACE_DOWN] = 0
        for card in self.hands[seat]:
            unseen[card] = 0
        for card in trick:
            unseen[card] = 0
        for entry in self.history:
            unseen[entry % BY_SEAT] = 0
        view.tallied("unseen", unseen)

    def trick_seen_by(self, seat: i64) -> vec[i64]:
        if not self.simultaneous or len(self.trick) == self.players:
            return self.trick
        trick = self.trick[:]
        for i in range(len(trick)):
            if self.left_of(self.leader, i) != seat:
                trick[i] = FACE_DOWN
        return trick

    def secrets(self) -> dict[str, Any]:
        return {"hands": as_lists(self.hands), "trick": list(self.trick)}

    def clone(self) -> State:
        twin = Tightrope()
        twin.copy_from(self)
        twin.tactical = self.tactical
        twin.simultaneous = self.simultaneous
        self.share_hands_with(twin)
        twin.leader = self.leader
        twin.trick = self.trick[:]
        twin.stake = self.stake
        twin.blue_paid = self.blue_paid
        twin.red_paid = self.red_paid
        twin.score_cards = self.score_cards
        twin.turned = self.turned
        twin.sticks = self.sticks[:]
        twin.round_scores = self.round_scores
        return twin

    def notation(self) -> Notation:
        return NOTATION


def start(players: i64, shuffler: Shuffler, tactical: bool, simultaneous: bool) -> State:
    state = Tightrope()
    state.open(players, shuffler)
    state.tactical = tactical
    state.simultaneous = simultaneous
    state.round_scores = vec[i64]()
    state.start_round()
    return state


def move_parts(move: int) -> MoveParts:
    return {"kind": "play", "card": move}


NOTATION: Final = Notation(
    card_names={**{card: str(card) for card in range(1, HIGHEST_CARD + 1)}, BLUE_ZERO: "blue0", RED_ZERO: "red0"},
    card_fields=("hand", "trick", "score_cards", "unseen"),
    move_count=HIGHEST_CARD + 1,
    move_parts=move_parts,
)
