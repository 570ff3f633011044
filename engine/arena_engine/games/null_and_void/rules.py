"""The rules of Null and Void as code: the state of a game, and what one seat sees of it."""

from typing import Any, Final, final

from librt.vecs import append, vec
from mypy_extensions import i64

from arena_engine.cards import (
    as_lists,
    empty_hands,
    from_list,
    sizes,
    sorted_hands,
    tally,
    with_last,
    zeros,
)
from arena_engine.chance import EVEN_ODDS, Guess, Shuffler
from arena_engine.hands import StateWithHands
from arena_engine.notation import MoveParts, Notation
from arena_engine.state import BY_SEAT, State, View
from arena_engine.view_fields import ViewFields

COLOURS: Final = 5
COLOUR_NAMES: Final = ("blue", "green", "purple", "red", "yellow")
VALUES: Final = 12
CARDS: Final = COLOURS * VALUES
PLACE: Final = CARDS
NO_PILE: Final = -1
MOST_ROUNDS: Final = 100
DECK: Final = vec[i64](sorted([*range(CARDS), *range(0, CARDS, VALUES)]))
COPIES: Final = tally(DECK, CARDS)


def hand_size(players: i64) -> i64:
    return 10 if players == 6 else 13


def cards_to_place(players: i64) -> i64:
    return 2 if players == 6 else 3


def spoken(card: int) -> str:
    return f"the {COLOUR_NAMES[card // VALUES]} {card % VALUES}"


def has_duplicates(hand: vec[i64]) -> bool:
    duplicates: i64 = 0
    previous: i64 = -1
    for card in hand:
        duplicates += i64(card == previous)
        previous = card
    return duplicates > 0


@final
class NullAndVoidView(View):
    teams: bool  # The option: even seats play against odd seats, and `scores` are the teams' totals.
    target: int  # The option: the total to pass, or 0 for a round per seat.
    hand: list[int]  # Your cards, by colour and then value.
    hand_sizes: list[int]  # How many cards each seat holds.
    placing: bool  # Whether the seats are still placing their first cards.
    placed: list[int]  # The cards that you have placed, in order, while they are still hidden.
    opener: int  # The seat that places first and leads the round's first trick.
    leader: int  # The seat that leads this trick.
    trick: list[int]  # This trick's cards, the leader's first.
    tops: list[int]  # The value on top of each pile, at seat * 5 + colour; -1 where there is no pile.
    unseen: list[int]  # The cards that you have not seen this round, sorted.

    def notation(self) -> Notation:
        return NOTATION

    def sample(self, seed: int) -> State:
        return self.sample_by(EVEN_ODDS, seed)

    def sample_by(self, odds: vec[vec[i64]], seed: int) -> State:
        state = NullAndVoid()
        guess = Guess(self.unseen, seed)
        state.teams = self.teams
        state.target = self.target
        state.hands = guess.sorted_hands(self.seat, self.hand, self.hand_sizes, odds)
        state.placing = self.placing
        state.placed = empty_hands(self.players)
        if self.placing:
            for seat in range(i64(self.players)):
                count = hand_size(self.players) - len(state.hands[seat])
                state.placed[seat] = from_list(self.placed) if seat == self.seat else guess.take(count)
        state.opener = self.opener
        state.leader = self.leader
        state.trick = from_list(self.trick)
        state.tops = from_list(self.tops)
        state.resume(self, seed)
        return state


@final
class NullAndVoid(StateWithHands):
    teams: bool
    target: i64
    placing: bool
    placed: vec[vec[i64]]
    opener: i64
    leader: i64
    trick: vec[i64]
    tops: vec[i64]

    def find_moves(self) -> vec[i64]:
        action: i64 = PLACE if self.placing else 0
        hand = self.hands[self.to_move]
        if not self.placing and not has_duplicates(hand):
            return hand
        moves = zeros(len(hand))
        count: i64 = 0
        previous: i64 = -1
        for card in hand:
            moves[count] = action + card
            count += i64(card != previous)
            previous = card
        return moves if count == len(moves) else moves[:count]

    def play(self, move: i64) -> None:
        if self.placing:
            self.place(self.to_move, move - PLACE)
        else:
            self.play_to_trick(self.to_move, move)

    def start_round(self, opener: i64) -> None:
        self.hands = sorted_hands(self.shuffle(DECK), self.players, hand_size(self.players))
        self.placing = True
        self.placed = empty_hands(self.players)
        self.opener = self.leader = opener
        self.trick = vec[i64]()
        self.tops = vec[i64]([NO_PILE] * (self.players * COLOURS))
        self.clear_history()
        self.give_turn(opener)

    def place(self, seat: i64, card: i64) -> None:
        self.remove_from_hand(seat, card)
        self.placed[seat] = with_last(self.placed[seat], card)
        if self.narration:
            self.narration.tell_secret(seat, f"places {spoken(card)}", "places a card face down")
        if len(self.placed[seat]) < cards_to_place(self.players):
            self.give_turn(seat)
        elif self.left_of(seat) != self.opener:
            self.give_turn(self.left_of(seat))
        else:
            self.show_placed_cards()
            self.start_trick(self.opener)

    def show_placed_cards(self) -> None:
        for i in range(self.players):
            seat = self.left_of(self.opener, i)
            for card in self.placed[seat]:
                self.put_on_pile(seat, card)
                self.make_public(seat, PLACE + card)
            if self.narration:
                shown = [spoken(card) for card in self.placed[seat]]
                self.narration.tell(seat, f"shows {', '.join(shown[:-1])} and {shown[-1]}")
        self.placing = False
        self.placed = empty_hands(self.players)

    def put_on_pile(self, seat: i64, card: i64) -> None:
        self.tops[seat * COLOURS + card // VALUES] = card % VALUES

    def start_trick(self, leader: i64) -> None:
        self.leader = leader
        self.trick = vec[i64](capacity=self.players)
        self.give_turn(leader)

    def play_to_trick(self, seat: i64, card: i64) -> None:
        self.remove_from_hand(seat, card)
        self.trick = append(self.trick, card)
        self.make_public(seat, card)
        if self.narration:
            self.narration.tell(seat, f"plays {spoken(card)}")
        if len(self.trick) < self.players:
            self.give_turn(self.left_of(seat))
        else:
            self.end_trick()

    def end_trick(self) -> None:
        best: i64 = 0
        for i in range(1, self.players):
            if self.trick[i] % VALUES > self.trick[best] % VALUES:
                best = i
        winner = self.left_of(self.leader, best)
        for i in range(self.players):
            self.put_on_pile(winner, self.trick[self.left_of(best, i)])
        if self.narration:
            self.narration.tell(winner, f"wins the trick, and its piles now show {self.piles_worth(winner)}")
        if len(self.hands[winner]) > 0:
            self.start_trick(winner)
        else:
            self.end_round()

    def piles_worth(self, seat: i64) -> i64:
        worth: i64 = 0
        for pile in range(seat * COLOURS, (seat + 1) * COLOURS):
            if self.tops[pile] != NO_PILE:
                worth += self.tops[pile]
        return worth

    def end_round(self) -> None:
        scores = vec[i64]([self.piles_worth(seat) for seat in range(self.players)])
        if self.narration:
            self.narration.list_by_seat("The round ends. Top cards", list(scores))
        for seat in range(self.players):
            for other in range(self.players):
                if other == seat or (self.teams and other % 2 == seat % 2):
                    self.points[seat] += scores[other]
        if self.was_last_round():
            self.finish()
        elif self.next_round():
            self.start_round(self.lowest_scorer(scores))

    def was_last_round(self) -> bool:
        if self.target == 0:
            return self.round + 1 == self.players
        return self.round + 1 == MOST_ROUNDS or any(total > self.target for total in self.points)

    def lowest_scorer(self, scores: vec[i64]) -> i64:
        lowest = self.left_of(self.opener)
        for steps in range(2, self.players + 1):
            if scores[self.left_of(self.opener, steps)] < scores[lowest]:
                lowest = self.left_of(self.opener, steps)
        return lowest

    def empty_view(self) -> View:
        return NullAndVoidView()

    def show(self, seat: i64, view: ViewFields) -> None:
        view.flag("teams", self.teams)
        view.number("target", self.target)
        view.numbers("hand", self.hands[seat])
        view.numbers("hand_sizes", sizes(self.hands))
        view.flag("placing", self.placing)
        view.numbers("placed", self.placed[seat])
        view.number("opener", self.opener)
        view.number("leader", self.leader)
        view.numbers("trick", self.trick)
        view.numbers("tops", self.tops)
        unseen = COPIES[:]
        for card in self.hands[seat]:
            unseen[card] -= 1
        for card in self.placed[seat]:
            unseen[card] -= 1
        for entry in self.history:
            unseen[entry % BY_SEAT % PLACE] -= 1
        view.tallied("unseen", unseen)

    def secrets(self) -> dict[str, Any]:
        return {"hands": as_lists(self.hands), "placed": as_lists(self.placed)}

    def clone(self) -> State:
        twin = NullAndVoid()
        twin.copy_from(self)
        twin.teams = self.teams
        twin.target = self.target
        self.share_hands_with(twin)
        twin.placing = self.placing
        twin.placed = self.placed[:]
        twin.opener = self.opener
        twin.leader = self.leader
        twin.trick = self.trick[:]
        twin.tops = self.tops[:]
        return twin

    def notation(self) -> Notation:
        return NOTATION


def start(players: i64, shuffler: Shuffler, teams: bool, target: i64) -> State:
    state = NullAndVoid()
    state.open(players, shuffler)
    state.teams = teams
    state.target = target
    state.start_round(0)
    return state


def move_parts(move: int) -> MoveParts:
    return {"kind": "place" if move >= PLACE else "play", "card": move % PLACE}


def _top_cards(tops: list[int]) -> str:
    """Each seat's piles, as the cards on top."""
    seats = [tops[start : start + COLOURS] for start in range(0, len(tops), COLOURS)]
    cards = [[colour * VALUES + value for colour, value in enumerate(piles) if value != NO_PILE] for piles in seats]
    return " | ".join([NOTATION.name_cards(shown) or "-" for shown in cards])


NOTATION: Final = Notation(
    card_names={card: f"{'bgpry'[card // VALUES]}{card % VALUES}" for card in range(CARDS)},
    card_fields=("hand", "placed", "trick", "unseen"),
    move_count=PLACE + CARDS,
    move_parts=move_parts,
    field_texts={"tops": _top_cards},
)
