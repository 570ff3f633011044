"""What a seat has not seen, worked out from the rules and a record alone. No view is consulted.

A `Story` is the start of a game. For each game, `unseen` gives the places (shuffle, index) of the cards that the
viewer has not seen, and `other_moves` gives stories that differ only in what the viewer was not shown of the moves.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from arena_engine import Setup


class Step(NamedTuple):
    shuffles: int  # how many had been used before the move
    seat: int
    words: list[str]


@dataclass(frozen=True)
class Story:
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


def unplayed(story, number, steps, hand_size):
    """The indexes of a shuffle that are neither in the viewer's hand nor named by a move."""
    cards = story.shuffles[number]
    left = set(range(len(cards))) - set(story.block(story.viewer, hand_size))
    for step in steps:
        if step.seat != story.viewer:
            left.remove(next(i for i in story.block(step.seat, hand_size) if i in left and cards[i] == step.words[1]))
    return left


def choose_again(story, face_down, number, steps, hand_size, rng):
    """The story in which the others chose their last `face_down` cards anew."""
    shown, hidden = steps[: len(steps) - face_down], steps[len(steps) - face_down :]
    left, cards = unplayed(story, number, shown, hand_size), story.shuffles[number]
    for index, step in enumerate(hidden):
        if step.seat != story.viewer:
            left.remove(chosen := rng.choice([i for i in story.block(step.seat, hand_size) if i in left]))
            hidden[index] = step._replace(words=[step.words[0], cards[chosen]])
    return story.with_last(hidden)


class Tightrope:
    def unseen(self, story):
        for number, steps in story.rounds(2):
            yield from ((number, i) for i in unplayed(story, number, steps, 9))
            stakes = [i for i, card in enumerate(story.shuffles[number + 1]) if card.isdigit()]
            last_turned = stakes[min(len(steps) // story.setup.players, 8)]
            yield from ((number + 1, i) for i in range(last_turned + 1, 11))

    def other_moves(self, story, rng):
        if story.setup.options.get("simultaneous"):
            *_, (number, steps) = story.rounds(2)
            yield choose_again(story, len(steps) % story.setup.players, number, steps, 9, rng)


class NullAndVoid:
    def unseen(self, story):
        for number, steps in story.rounds():
            yield from ((number, i) for i in unplayed(story, number, steps, 10 if story.setup.players == 6 else 13))

    def other_moves(self, story, rng):
        if story.next_step.words[0] == "place":
            *_, (number, steps) = story.rounds()
            yield choose_again(story, len(steps), number, steps, 10 if story.setup.players == 6 else 13, rng)


class TakeThat:
    def unseen(self, story):
        hand_size = 8 if story.setup.players == 4 else 9
        for number, steps in story.rounds():
            cards, top, row = story.shuffles[number], story.setup.players * hand_size, 0
            seen = set(story.block(story.viewer, hand_size))
            for step in steps:
                if step.words == ["take"]:
                    if story.setup.options.get("expert") and row == 1:
                        seen |= {top} if number < len(story.shuffles) - 1 else set()  # shown as the round ends
                        top += 1
                    row = 0
                else:
                    seen |= {cards.index(step.words[1]), *[top] * (step.seat == story.viewer)}
                    top, row = top + 1, row + (1 if step.words[0] == "lay" else -1)
            yield from ((number, i) for i in range(len(cards)) if i not in seen)

    def other_moves(self, story, rng):
        return []


class Dealt:
    def cards_moved(self, step):
        """How many cards leave the hand; 0 where one joins it."""
        return {"take": 0, "insert": 0, "run2": 2, "pair": 2, "run3": 3, "triple": 3}.get(step.words[0], 1)

    def hand_size(self, story):
        return 7 if story.setup.players == 5 else 10

    def unseen(self, story):
        players, size = story.setup.players, self.hand_size(story)
        for number, steps in story.rounds():
            hands = [story.block(seat, size) for seat in range(players)]
            top = players * (size + 2)
            seen = {*hands[story.viewer], *range(players * size, top)}
            for step in steps:
                hand, position = hands[step.seat], int(step.words[-1])
                if count := self.cards_moved(step):
                    seen.update(hand[position : position + count])
                    del hand[position : position + count]
                elif step.words[0] == "take":
                    hand.insert(position, None)
                else:
                    hand.insert(position, top)
                    seen.add(top if step.seat == story.viewer else None)
                    top += 1
            if story.next_step[:2] == (number + 1, story.viewer) and story.next_step.words[0] == "insert":
                seen.add(top)
            yield from ((number, i) for i in range(54) if i not in seen)

    def other_moves(self, story, rng):
        other = rng.choice([seat for seat in range(story.setup.players) if seat != story.viewer])
        *_, (number, steps) = story.rounds()
        # The same play from a hand that is held back to front.
        size, cards, mirrored, latest = self.hand_size(story), list(story.shuffles[number]), list(steps), None
        cards[other * size : (other + 1) * size] = reversed(cards[other * size : (other + 1) * size])
        for index, step in enumerate(steps):
            if step.seat == other:
                count = self.cards_moved(step)
                mirrored[index] = step._replace(words=[*step.words[:-1], str(size - count - int(step.words[-1]))])
                latest = None if count else (index, size)
                size += -count or 1
        yield replace(story.with_last(mirrored), shuffles=[*story.shuffles[:-1], cards])
        # The card that the seat added last, put somewhere else.
        if latest:
            index, size = latest
            steps[index] = steps[index]._replace(words=[*steps[index].words[:-1], str(rng.randint(0, size))])
            yield story.with_last(steps)


class Thirteen:
    def unseen(self, story):
        table = ThirteenTable(story)
        for step in story.steps:
            if step.words[0] == "give":
                table.receive(int(step.words[1]))
            elif step.words == ["accept"]:
                table.keep(step.seat)
            else:
                row = table.rows[step.seat]
                del row[len(row) - 1 - row[::-1].index("hand")]
                table.turn_up()
        return table.packet + table.pile

    def other_moves(self, story, rng):
        return []


class ThirteenTable:
    def __init__(self, story):
        self.shuffles, self.players = story.shuffles, story.setup.players
        self.pile = [(0, i) for i in range(len(story.shuffles[0]))]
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
