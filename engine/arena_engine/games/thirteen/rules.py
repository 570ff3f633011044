"""The rules of Thirteen as code: the state of a game, and what one seat sees of it."""

from typing import Final, final

from librt.vecs import append, extend, pop, vec
from mypy_extensions import i64

from arena_engine.cards import (
    NO_CARDS,
    as_list,
    clear,
    empty_hands,
    from_list,
    from_lists,
    in_order,
    spread,
    tally,
    with_last,
    without,
    zeros,
)
from arena_engine.chance import Guess, Shuffler
from arena_engine.errors import counted
from arena_engine.games.thirteen.cards import (
    ACCEPT,
    ARROW,
    BANK_ONE,
    BY_MOVE,
    CARD_CODES,
    DRAW,
    DREW,
    HAND,
    MOST_CARDS,
    NO_CARD,
    NOTATION,
    PLUS_SIGNS,
    REFUSE,
    is_bust,
    limit,
    total,
)
from arena_engine.narration import Narration
from arena_engine.notation import Notation
from arena_engine.state import State, View
from arena_engine.view_fields import ViewFields

# Every list of legal moves is built once, to save an allocation each turn. `SEATS_IN` is indexed by a bit mask.
ANSWERS: Final = vec[i64]([ACCEPT, REFUSE])
SEATS_IN: Final = from_lists([[seat for seat in range(ACCEPT) if bits >> seat & 1] for bits in range(1 << ACCEPT)])


@final
class ThirteenView(View):
    dealer: int  # The seat that gives out this packet.
    card: int  # The face-up card to give, accept or refuse; 0 when the game is over.
    offered: bool  # Whether the seat to move must accept or refuse `card`, and not give it.
    served: list[int]  # For each seat, 1 if it has had a card of this packet, else 0.
    rows: list[list[int]]  # Each seat's row, from left to right.
    totals: list[int]  # The sum of the values in each row.
    limits: list[int]  # The total at which each row busts: 13 or 18.
    banked_values: list[int]  # The sum of the values in each bank, which breaks ties. `scores` has the plus signs.
    packet_size: int  # How many cards of the packet are still face down.
    pile_size: int  # How many cards are in the pile.
    last_round: bool  # Whether the pile has run out once, so that this round ends the game.
    discard: list[int]  # The discarded cards, oldest first.
    next_cards: list[int]  # In the last round, the packet's next cards that are left from the old pile, sorted.
    unseen: list[int]  # The other face-down cards, in the packet and the pile, sorted.

    def notation(self) -> Notation:
        return NOTATION

    def sample(self, seed: int) -> State:
        state = Thirteen()
        guess = Guess(self.unseen, seed)
        state.dealer = self.dealer
        state.card = self.card
        state.offered = self.offered
        state.served = from_list(self.served)
        state.rows = from_lists(self.rows)
        state.banked_values = from_list(self.banked_values)
        state.from_old_pile = len(self.next_cards)
        state.packet = guess.take(self.packet_size - len(self.next_cards))
        if self.next_cards:
            state.packet = extend(state.packet, guess.rng.shuffled(from_list(self.next_cards)))
        state.pile = guess.rest()
        state.last_round = self.last_round
        state.discard = from_list(self.discard)
        state.resume(self, seed)
        return state


@final
class Thirteen(State):
    dealer: i64
    card: i64
    offered: bool
    served: vec[i64]
    rows: vec[vec[i64]]
    banked_values: vec[i64]
    # The packet and the pile have their top card last. Taking it leaves their storage as it was, so clones share it.
    packet: vec[i64]
    pile: vec[i64]
    from_old_pile: i64  # How many of the packet's top cards were taken before the pile ran out.
    last_round: bool
    discard: vec[i64]

    def find_moves(self) -> vec[i64]:
        if self.offered:
            return ANSWERS
        waiting: i64 = 0
        for seat in range(self.players):
            waiting |= (1 - self.served[seat]) << seat
        return SEATS_IN[waiting]

    def play(self, move: i64) -> None:
        seat, card = self.to_move, self.card
        self.make_public(seat, move * BY_MOVE + card)
        if self.narration:
            self.tell_move(self.narration, seat, move)
        self.offered = False
        if move == ACCEPT:
            self.keep(seat, card)
        elif move == REFUSE:
            self.refuse(seat, card)
        else:
            self.served[move] = 1
            self.receive(move, card)

    def tell_move(self, narration: Narration, seat: i64, move: i64) -> None:
        card = NOTATION.card_name(self.card)
        if move >= ACCEPT:
            narration.tell(seat, f"accepts {card}" if move == ACCEPT else f"refuses {card}, using up a hand")
        else:
            narration.tell(seat, f"keeps {card}" if move == seat else f"gives {card} to {narration.names[move]}")

    def shuffle_pile(self, cards: vec[i64]) -> None:
        order = self.shuffle(cards)
        self.pile = zeros(len(order))
        for i in range(len(order)):
            self.pile[len(order) - 1 - i] = order[i]

    def take_from_pile(self) -> i64:
        self.pile, card = pop(self.pile)
        if len(self.pile) == 0 and not self.last_round:
            self.last_round = True
            self.shuffle_pile(spread(tally(self.discard, CARD_CODES)))
            self.discard = vec[i64]()
            if self.narration:
                self.narration.say("The pile runs out and the discard is shuffled: this round is the last")
        return card

    def start_round(self) -> None:
        self.clear_history()
        self.take_packet(self.round % self.players)

    def take_packet(self, dealer: i64) -> None:
        self.dealer = dealer
        clear(self.served)
        old_cards = i64(0 if self.last_round else len(self.pile))
        packet = zeros(self.players)
        for taken in range(self.players):
            if len(self.pile) == 0:
                self.pile = packet[self.players - taken :]
                self.run_out_of_cards()
                return
            packet[self.players - 1 - taken] = self.take_from_pile()
        self.packet = packet
        self.from_old_pile = old_cards if self.last_round else i64(0)
        self.turn_up_card()

    def turn_up_card(self) -> None:
        if len(self.packet) == 0:
            self.take_packet(self.left_of(self.dealer))
            return
        self.packet, self.card = pop(self.packet)
        if self.from_old_pile > 0:
            self.from_old_pile -= 1
        self.give_turn(self.dealer)

    def receive(self, seat: i64, card: i64) -> None:
        if i64(HAND) in self.rows[seat]:
            self.card = card
            self.offered = True
            self.give_turn(seat)
        else:
            self.keep(seat, card)

    def refuse(self, seat: i64, card: i64) -> None:
        self.rows[seat] = without(self.rows[seat], HAND)
        self.discard = append(append(self.discard, card), HAND)
        self.turn_up_card()

    def keep(self, seat: i64, card: i64) -> None:
        if card == ARROW:
            self.shoot_arrow(seat)
        elif card >= BANK_ONE:
            self.bank(seat, card)
        else:
            self.rows[seat] = with_last(self.rows[seat], card)
        if is_bust(self.rows[seat]):
            self.bust(seat)
        elif DRAW <= card < ARROW:
            self.draw(seat)
        else:
            self.turn_up_card()

    def shoot_arrow(self, seat: i64) -> None:
        self.discard = append(self.discard, ARROW)
        row = self.rows[seat]
        if len(row) > 0:
            self.discard = append(self.discard, row[-1])
            self.rows[seat] = row[:-1]
            if self.narration:
                self.narration.tell(seat, f"discards {NOTATION.card_name(row[-1])}")

    def draw(self, seat: i64) -> None:
        if len(self.pile) == 0:
            self.run_out_of_cards()
            return
        if len(self.pile) == 1 and not self.last_round:
            self.from_old_pile = len(self.packet)
        card = self.take_from_pile()
        self.make_public(seat, DREW * BY_MOVE + card)
        if self.narration:
            self.narration.tell(seat, f"draws {NOTATION.card_name(card)}")
        self.receive(seat, card)

    def bank(self, seat: i64, card: i64) -> None:
        self.points[seat] += PLUS_SIGNS[card // 10]
        self.banked_values[seat] += card % 10

    def bust(self, seat: i64) -> None:
        if self.narration:
            self.narration.tell(seat, f"busts with {total(self.rows[seat])}")
        self.card = NO_CARD
        self.show_round_end()
        self.discard = extend(self.discard, self.rows[seat])
        self.rows[seat] = NO_CARDS
        self.end_round()
        if self.last_round:
            self.finish()
        else:
            self.round += 1
            if not self.one_round:
                self.start_round()

    def run_out_of_cards(self) -> None:
        if self.narration:
            self.narration.say("The cards run out")
        self.end_round()
        self.finish()

    def end_round(self) -> None:
        if len(self.packet) > 0:
            self.pile = extend(extend(vec[i64](capacity=len(self.pile) + len(self.packet)), self.pile), self.packet)
        self.packet = NO_CARDS
        self.from_old_pile = 0
        self.card = NO_CARD
        for seat in range(self.players):
            before = self.points[seat]
            for card in self.rows[seat]:
                if PLUS_SIGNS[card // 10] > 0:
                    self.bank(seat, card)
                else:
                    self.discard = append(self.discard, card)
            self.rows[seat] = NO_CARDS
            if self.narration and self.points[seat] > before:
                self.narration.tell(seat, f"banks {counted(self.points[seat] - before, 'plus sign')}")

    def finish(self) -> None:
        super().finish()
        if self.narration and len(set(as_list(self.points))) < self.players:
            self.narration.list_by_seat("Ties go to the higher sum of banked values", as_list(self.banked_values))

    def merit(self, seat: i64) -> i64:
        return self.points[seat] * MOST_CARDS * 10 + self.banked_values[seat]

    def empty_view(self) -> View:
        return ThirteenView()

    def show(self, seat: i64, view: ViewFields) -> None:
        view.number("dealer", self.dealer)
        view.number("card", self.card)
        view.flag("offered", self.offered)
        view.numbers("served", self.served)
        view.lists("rows", self.rows)
        view.numbers("totals", vec[i64]([total(row) for row in self.rows]))
        view.numbers("limits", vec[i64]([limit(row) for row in self.rows]))
        view.numbers("banked_values", self.banked_values)
        view.number("packet_size", len(self.packet))
        view.number("pile_size", len(self.pile))
        view.flag("last_round", self.last_round)
        view.numbers("discard", self.discard)
        # Anyone who counts cards knows which are face down, and which of those were the old pile's last.
        from_new_pile = len(self.packet) - self.from_old_pile
        view.numbers("next_cards", in_order(self.packet[from_new_pile:]))
        unseen = tally(self.pile, CARD_CODES)
        for i in range(from_new_pile):
            unseen[self.packet[i]] += 1
        view.tallied("unseen", unseen)

    def clone(self) -> State:
        twin = Thirteen()
        twin.copy_from(self)
        twin.dealer = self.dealer
        twin.card = self.card
        twin.offered = self.offered
        twin.served = self.served[:]
        twin.rows = self.rows[:]
        twin.banked_values = self.banked_values[:]
        twin.packet = self.packet
        twin.pile = self.pile
        twin.from_old_pile = self.from_old_pile
        twin.last_round = self.last_round
        twin.discard = self.discard[:]
        return twin

    def notation(self) -> Notation:
        return NOTATION


def start(players: i64, shuffler: Shuffler, deck: list[int]) -> State:
    state = Thirteen()
    state.open(players, shuffler)
    state.offered = state.last_round = False
    state.rows = empty_hands(players)
    state.served = zeros(players)
    state.banked_values = zeros(players)
    state.discard = vec[i64](capacity=len(deck))
    state.shuffle_pile(from_list(deck))
    state.start_round()
    return state
