"""A batched bot for `thirteen`: a small network scores the moves of all waiting turns at once. It needs only numpy."""

import sys
from pathlib import Path
from typing import Final

import numpy as np

from arena_bots import Turn, run_batch
from arena_bots.training import observer

GAME: Final = "thirteen"
SEATS: Final = 4
EYES: Final = observer(GAME, SEATS)
# The fewer numbers a network is shown, the sooner it learns which of them matter.
FIELDS: Final = ("scores", "card", "offered", "served", "rows", "totals", "limits", "pile_size", "last_round")
COLUMNS: Final = np.concatenate([np.arange(EYES.size)[EYES.layout[name]] for name in FIELDS])
# For each seat, the move for each of the network's outputs. Moves 0 to 3 give a card to that seat, and an observation
# counts seats from its own, so the outputs do too.
MOVES: Final = np.array(
    [[*np.roll(range(SEATS), -seat), *range(SEATS, EYES.setup.game.move_count)] for seat in range(SEATS)]
)


def main(file: Path) -> None:
    arrays = list(np.load(file).values())
    *hidden, (weights, bias) = zip(arrays[::2], arrays[1::2], strict=True)

    def choose_batch(turns: list[Turn]) -> list[int]:
        seen = np.stack([EYES.observe(turn.view)[COLUMNS] for turn in turns])
        for layer_weights, layer_bias in hidden:
            seen = np.maximum(seen @ layer_weights + layer_bias, 0)
        masks = np.stack([EYES.mask(turn.legal)[MOVES[turn.seat]] for turn in turns])
        best = np.where(masks, seen @ weights + bias, -np.inf).argmax(axis=1)
        return [MOVES[turn.seat, output] for turn, output in zip(turns, best, strict=True)]

    run_batch(choose_batch, games=[GAME])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
