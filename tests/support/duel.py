"""Duel, a toy game in plain Python: three cards each, and the highest card takes the trick."""

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine import Game, State, View
from arena_engine.cards import as_lists, from_list, sizes, sorted_hands, with_last, without
from arena_engine.chance import Guess
from arena_engine.notation import Notation
from arena_engine.state import BY_SEAT

HAND_SIZE = 3
DECK = vec[i64](range(1, 16))


class DuelView(View):
    hand: list[int]  # Your cards, lowest first.
    hand_sizes: list[int]  # How many cards each seat holds.
    trick: list[int]  # This trick's cards, the leader's first.
    unseen: list[int]  # The cards that you have not seen.

    def notation(self):
        return NOTATION

    def sample(self, seed):
        state = Duel()
        state.hands = Guess(self.unseen, seed).sorted_hands(self.seat, self.hand, self.hand_sizes)
        state.trick = from_list(self.trick)
        state.resume(self, seed)
        return state


class Duel(State):
    def find_moves(self):
        return self.hands[self.to_move]

    def play(self, move):
        seat = self.to_move
        self.hands[seat] = without(self.hands[seat], move)
        self.trick = with_last(self.trick, move)
        self.make_public(seat, move)
        if self.story:
            self.story.tell(seat, f"plays {move}")
        if len(self.trick) < self.players:
            self.give_turn(self.left_of(seat))
        else:
            self.award_trick(leader=self.left_of(seat))

    def award_trick(self, leader):
        winner = self.left_of(leader, list(self.trick).index(max(self.trick)))
        self.points[winner] += 1
        self.trick = vec[i64]()
        if len(self.hands[winner]) > 0:
            self.give_turn(winner)
        else:
            self.finish()

    def show(self, seat):
        view = DuelView()
        view.hand = list(self.hands[seat])
        view.hand_sizes = sizes(self.hands)
        view.trick = list(self.trick)
        view.unseen = sorted({*DECK} - {*view.hand} - {entry % BY_SEAT for entry in self.history})
        return view

    def secrets(self):
        return {"hands": as_lists(self.hands)}

    def clone(self):
        twin = Duel()
        twin.copy_from(self)
        twin.hands = self.hands[:]
        twin.trick = self.trick
        return twin

    def notation(self):
        return NOTATION


def start(players, shuffler):
    state = Duel()
    state.open(players, shuffler)
    state.hands = sorted_hands(state.shuffle(DECK), players, HAND_SIZE)
    state.trick = vec[i64]()
    state.give_turn(0)
    return state


NOTATION = Notation(
    card_names={card: str(card) for card in DECK},
    card_fields=("hand", "trick", "unseen"),
    move_count=16,
    move_parts=lambda move: {"kind": "play", "card": move},
)

DUEL = Game(
    id="duel",
    titles=(),
    designers=("nobody in particular",),
    seats=range(2, 5),
    rules="Each seat gets 3 of the cards 1 to 15. The highest card takes the trick and leads. Most tricks win.",
    view_type=DuelView,
    notation=NOTATION,
    start=start,
)
