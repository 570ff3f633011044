"""A batched bot: a small network scores the moves of all waiting turns at once. It needs only numpy."""

import sys
from pathlib import Path

import numpy as np

from arena_bots import Turn, run_batch
from arena_bots.training import observer


def main(file: Path) -> None:
    policy = np.load(file)
    game, arrays = str(policy["game"]), [policy[name] for name in policy if name.startswith("arr_")]
    *hidden, (weights, bias) = zip(arrays[::2], arrays[1::2], strict=True)
    eyes = observer(game, int(policy["players"]))

    def choose_batch(turns: list[Turn]) -> list[int]:
        seen = np.stack([eyes.observe(turn.view) for turn in turns])
        for layer_weights, layer_bias in hidden:
            seen = np.maximum(seen @ layer_weights + layer_bias, 0)
        scores = seen @ weights + bias
        masks = np.stack([eyes.mask(turn.legal) for turn in turns])
        return list(np.where(masks, scores, -np.inf).argmax(axis=1))

    run_batch(choose_batch, games=[game])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
