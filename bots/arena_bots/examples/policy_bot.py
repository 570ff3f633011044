"""A batched bot for `tightrope`: a small network scores each card of all waiting turns at once. It needs only numpy."""

import sys
from pathlib import Path
from typing import Any, Final

import numpy as np

from arena_bots import Turn, run_batch
from arena_bots.training import observer

GAME: Final = "tightrope"
SEATS: Final = 4
HAND: Final = 9
EYES: Final = observer(GAME, SEATS)
CARDS: Final = np.array(sorted(EYES.setup.game.card_names))


def cards_in(seen: Any) -> tuple[Any, Any]:
    """For a batch of observations: the card at each place of the hand, and whether that place holds one."""
    hand = seen[:, EYES.layout["hand"]]
    places = np.argsort(-hand, axis=1, kind="stable")[:, :HAND]
    return CARDS[places], np.take_along_axis(hand, places, axis=1) > 0


def facts_of(seen: Any) -> Any:
    """A few numbers for each place of the hand. The fewer a network is shown, the sooner it learns which matter."""
    field = {name: seen[:, part] for name, part in EYES.layout.items()}
    cards, held = cards_in(seen)
    trick = field["trick"][:, : len(CARDS)] * CARDS
    to_come = SEATS - 1 - (trick > 0).sum(axis=1, keepdims=True)
    below = field["unseen"].cumsum(axis=1)
    height = np.take_along_axis(below, cards - CARDS[0], axis=1) / below[:, -1:]
    highest = (cards > trick.max(axis=1, keepdims=True)) * height**to_come
    lowest = (cards < np.where(trick, trick, np.inf).min(axis=1, keepdims=True)) * (1 - height) ** to_come
    blue, red = field["stake"] * field["blue_paid"], field["stake"] * field["red_paid"]
    others = held.sum(axis=1, keepdims=True) - 1
    rest = ((held * height).sum(axis=1, keepdims=True) - height) / np.maximum(others, 1)
    sticks = np.hsplit(4 * field["sticks"], SEATS)  # Our own come first.
    table = (blue, red, to_come / SEATS, others / HAND, 3 * field["scores"][:, :1], *sticks)
    facts = np.broadcast_arrays(
        held, 4 * height - 2, 8 * rest - 4, highest, lowest, highest * blue, lowest * red, *table
    )
    return (np.stack(facts, axis=2) * held[:, :, None]).astype(np.float32)


def main(file: Path) -> None:
    arrays = list(np.load(file).values())
    *hidden, (weights, bias) = zip(arrays[::2], arrays[1::2], strict=True)

    def choose_batch(turns: list[Turn]) -> list[int]:
        seen = np.stack([EYES.observe(turn.view) for turn in turns])
        signal = facts_of(seen)
        for layer_weights, layer_bias in hidden:
            signal = np.maximum(signal @ layer_weights + layer_bias, 0)
        cards, held = cards_in(seen)
        best = np.where(held, (signal @ weights + bias)[:, :, 0], -np.inf).argmax(axis=1)
        return [int(hand[place]) for hand, place in zip(cards, best, strict=True)]

    run_batch(choose_batch, games=[GAME])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
