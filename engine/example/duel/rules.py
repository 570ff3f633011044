"""The rules of Duel as code."""

from typing import Any, Final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import as_lists, from_list, sizes, sorted_hands, with_last, without
from arena_engine.chance import Guess, Shuffler
from arena_engine.notation import MoveParts, Notation
from arena_engine.state import BY_SEAT, State, View
from arena_engine.view_fields import ViewFields

HAND_SIZE: Final = 3
DECK: Final = from_list(list(range(1, 16)))


class DuelView(View):
    hand: list[int]  # Your cards, lowest first.
    hand_sizes: list[int]  # How many cards each seat holds.
    trick: list[int]  # This trick's cards, the leader's first.
    unseen: list[int]  # The cards that you have not seen.

    def sample(self, seed: int) -> State:
        state = Duel()
        state.hands = Guess(self.unseen, seed).sorted_hands(self.seat, self.hand, self.hand_sizes)
        state.trick = from_list(self.trick)
        state.resume(self, seed)
        return state

    def notation(self) -> Notation:
        return NOTATION


class Duel(State):
    hands: vec[vec[i64]]
    trick: vec[i64]

    def find_moves(self) -> vec[i64]:
        return self.hands[self.to_move]

    def play(self, move: i64) -> None:
        seat = self.to_move
        self.hands[seat] = without(self.hands[seat], move)
        self.trick = with_last(self.trick, move)
        self.make_public(seat, move)
        if self.narration:
            self.narration.tell(seat, f"plays {move}")
        if len(self.trick) < self.players:
            self.give_turn(self.left_of(seat))
        else:
            self.award_trick(leader=self.left_of(seat))

    def award_trick(self, leader: i64) -> None:
        cards = list(self.trick)
        winner = self.left_of(leader, cards.index(max(cards)))
        self.points[winner] += 1
        self.trick = vec[i64]()
        if len(self.hands[winner]) > 0:
            self.give_turn(winner)
        else:
            self.finish()

    def empty_view(self) -> View:
        return DuelView()

    def show(self, seat: i64, view: ViewFields) -> None:
        view.numbers("hand", self.hands[seat])
        view.numbers("hand_sizes", sizes(self.hands))
        view.numbers("trick", self.trick)
        seen = [*self.hands[seat], *(entry % BY_SEAT for entry in self.history)]
        view.numbers("unseen", from_list([card for card in DECK if card not in seen]))

    def secrets(self) -> dict[str, Any]:
        return {"hands": as_lists(self.hands)}

    def clone(self) -> State:
        twin = Duel()
        twin.copy_from(self)
        twin.hands = self.hands[:]  # A hand or a trick is replaced and never changed, so the twins can share them.
        twin.trick = self.trick
        return twin

    def notation(self) -> Notation:
        return NOTATION


def start(players: int, shuffler: Shuffler) -> State:
    state = Duel()
    state.open(players, shuffler)
    state.hands = sorted_hands(state.shuffle(DECK), players, HAND_SIZE)
    state.trick = vec[i64]()
    state.give_turn(0)
    return state


def move_parts(move: int) -> MoveParts:
    return {"kind": "play", "card": move}


NOTATION: Final = Notation(
    card_names={card: str(card) for card in list(DECK)},
    card_fields=("hand", "trick", "unseen"),
    move_count=16,
    move_parts=move_parts,
)
