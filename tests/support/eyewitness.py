"""What a seat has not seen, worked out from the rules and a record alone. No view is consulted.

An `Opening` is the start of a game. For each game, `unseen` gives the places (shuffle, index) of the cards that the
viewer has not seen, and `other_moves` gives openings that differ only in what the viewer was not shown of the moves.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from arena_engine import Setup


class Step(NamedTuple):
    shuffles: int  # how many had been used before the move
    seat: int
    words: list[str]


@dataclass(frozen=True)
class Opening:
    setup: Setup
    shuffles: list[list[str]]
    steps: list[Step]
    viewer: int
    next_step: Step  # not made yet

    def rounds(self, shuffles_each=1):
        """The number of each round's first shuffle, and the round's steps."""
        for used in range(shuffles_each, len(self.shuffles) + 1, shuffles_each):
            yield used - shuffles_each, [step for step in self.steps if step.shuffles == used]

    def with_last(self, steps):
        return replace(self, steps=self.steps[: len(self.steps) - len(steps)] + steps)

    def block(self, seat, size):
        return list(range(seat * size, (seat + 1) * size))


def unplayed(opening, number, steps, hand_size):
    """The indexes of a shuffle that are neither in the viewer's hand nor named by a move."""
    cards = opening.shuffles[number]
    left = set(range(len(cards))) - set(opening.block(opening.viewer, hand_size))
    for step in steps:
        if step.seat != opening.viewer:
            left.remove(next(i for i in opening.block(step.seat, hand_size) if i in left and cards[i] == step.words[1]))
    return left


def choose_again(opening, face_down, number, steps, hand_size, rng):
    """The opening in which the others chose their last `face_down` cards anew."""
    shown, hidden = steps[: len(steps) - face_down], steps[len(steps) - face_down :]
    left, cards = unplayed(opening, number, shown, hand_size), opening.shuffles[number]
    for index, step in enumerate(hidden):
        if step.seat != opening.viewer:
            left.remove(chosen := rng.choice([i for i in opening.block(step.seat, hand_size) if i in left]))
            hidden[index] = step._replace(words=[step.words[0], cards[chosen]])
    return opening.with_last(hidden)


class Tightrope:
    def unseen(self, opening):
        for number, steps in opening.rounds(2):
            yield from ((number, i) for i in unplayed(opening, number, steps, 9))
            stakes = [i for i, card in enumerate(opening.shuffles[number + 1]) if card.isdigit()]
            last_turned = stakes[min(len(steps) // opening.setup.players, 8)]
            yield from ((number + 1, i) for i in range(last_turned + 1, 11))

    def other_moves(self, opening, rng):
        if opening.setup.options.get("simultaneous"):
            *_, (number, steps) = opening.rounds(2)
            yield choose_again(opening, len(steps) % opening.setup.players, number, steps, 9, rng)


class NullAndVoid:
    def unseen(self, opening):
        for number, steps in opening.rounds():
            yield from ((number, i) for i in unplayed(opening, number, steps, 10 if opening.setup.players == 6 else 13))

    def other_moves(self, opening, rng):
        if opening.next_step.words[0] == "place":
            *_, (number, steps) = opening.rounds()
            yield choose_again(opening, len(steps), number, steps, 10 if opening.setup.players == 6 else 13, rng)


class TakeThat:
    def unseen(self, opening):
        hand_size = 8 if opening.setup.players == 4 else 9
        for number, steps in opening.rounds():
            cards, top, row = opening.shuffles[number], opening.setup.players * hand_size, 0
            seen = set(opening.block(opening.viewer, hand_size))
            for step in steps:
                if step.words == ["take"]:
                    if opening.setup.options.get("expert") and row == 1:
                        seen |= {top} if number < len(opening.shuffles) - 1 else set()  # shown as the round ends
                        top += 1
                    row = 0
                else:
                    seen |= {cards.index(step.words[1]), *[top] * (step.seat == opening.viewer)}
                    top, row = top + 1, row + (1 if step.words[0] == "lay" else -1)
            yield from ((number, i) for i in range(len(cards)) if i not in seen)

    def other_moves(self, opening, rng):
        return []


class Dealt:
    def cards_moved(self, step):
        """How many cards leave the hand; 0 where one joins it."""
        return {"take": 0, "insert": 0, "run2": 2, "pair": 2, "run3": 3, "triple": 3}.get(step.words[0], 1)

    def hand_size(self, opening):
        return 7 if opening.setup.players == 5 else 10

    def unseen(self, opening):
        players, size = opening.setup.players, self.hand_size(opening)
        for number, steps in opening.rounds():
            hands = [opening.block(seat, size) for seat in range(players)]
            top = players * (size + 2)
            seen = {*hands[opening.viewer], *range(players * size, top)}
            for step in steps:
                hand, position = hands[step.seat], int(step.words[-1])
                if count := self.cards_moved(step):
                    seen.update(hand[position : position + count])
                    del hand[position : position + count]
                elif step.words[0] == "take":
                    hand.insert(position, None)
                else:
                    hand.insert(position, top)
                    seen.add(top if step.seat == opening.viewer else None)
                    top += 1
            if opening.next_step[:2] == (number + 1, opening.viewer) and opening.next_step.words[0] == "insert":
                seen.add(top)
            yield from ((number, i) for i in range(54) if i not in seen)

    def other_moves(self, opening, rng):
        other = rng.choice([seat for seat in range(opening.setup.players) if seat != opening.viewer])
        *_, (number, steps) = opening.rounds()
        # The same play from a hand that is held back to front.
        size, cards, mirrored, latest = self.hand_size(opening), list(opening.shuffles[number]), list(steps), None
        cards[other * size : (other + 1) * size] = reversed(cards[other * size : (other + 1) * size])
        for index, step in enumerate(steps):
            if step.seat == other:
                count = self.cards_moved(step)
                mirrored[index] = step._replace(words=[*step.words[:-1], str(size - count - int(step.words[-1]))])
                latest = None if count else (index, size)
                size += -count or 1
        yield replace(opening.with_last(mirrored), shuffles=[*opening.shuffles[:-1], cards])
        # The card that the seat added last, put somewhere else.
        if latest:
            index, size = latest
            steps[index] = steps[index]._replace(words=[*steps[index].words[:-1], str(rng.randint(0, size))])
            yield opening.with_last(steps)


class Thirteen:
    def unseen(self, opening):
        cards = ThirteenCards(opening)
        for step in opening.steps:
            if step.words[0] == "give":
                cards.receive(int(step.words[1]))
            elif step.words == ["accept"]:
                cards.keep(step.seat)
            else:
                row = cards.rows[step.seat]
                del row[len(row) - 1 - row[::-1].index("hand")]
                cards.turn_up()
        return cards.packet + cards.pile

    def other_moves(self, opening, rng):
        return []


class ThirteenCards:
    def __init__(self, opening):
        self.shuffles, self.players = opening.shuffles, opening.setup.players
        self.pile = [(0, i) for i in range(len(opening.shuffles[0]))]
        self.packet, self.reshuffled = [], False
        self.start_round()

    def start_round(self):
        self.rows = [[] for _ in range(self.players)]
        self.pile, self.packet = self.packet + self.pile, []
        self.turn_up()

    def take(self):
        top = self.pile.pop(0)
        if not self.pile and not self.reshuffled:
            self.pile, self.reshuffled = [(1, i) for i in range(len(self.shuffles[1]))], True
        return top

    def show(self, place):
        self.card = self.shuffles[place[0]][place[1]]

    def turn_up(self):
        self.packet = self.packet or [self.take() for _ in range(self.players)]
        self.show(self.packet.pop(0))

    def receive(self, seat):
        if "hand" not in self.rows[seat]:
            self.keep(seat)

    def keep(self, seat):
        row = self.rows[seat]
        if self.card == "arrow":
            del row[-1:]
        elif self.card not in ("+", "++"):
            row.append(self.card)
        if sum(int(card[0]) for card in row if card[0].isdigit()) >= (18 if "limit" in row else 13):
            self.start_round()
        elif self.card[1:] == "d":
            self.show(self.take())
            self.receive(seat)
        else:
            self.turn_up()


WITNESSES = {
    "tightrope": Tightrope(),
    "null-and-void": NullAndVoid(),
    "dealt": Dealt(),
    "take-that": TakeThat(),
    "thirteen": Thirteen(),
}
