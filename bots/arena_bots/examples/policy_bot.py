"""A batched bot: one matrix product scores the moves of every turn that is waiting. It needs only numpy."""

import sys
from pathlib import Path

import numpy as np

from arena_bots import Turn, run_batch
from arena_bots.training import observer


def main(file: Path) -> None:
    policy = np.load(file)
    game, weights, bias = str(policy["game"]), policy["weights"], policy["bias"]
    eyes = observer(game, int(policy["players"]))

    def choose_batch(turns: list[Turn]) -> list[int]:
        scores = np.stack([eyes.observe(turn.view) for turn in turns]) @ weights + bias
        masks = np.stack([eyes.mask(turn.legal) for turn in turns])
        return list(np.where(masks, scores, -np.inf).argmax(axis=1))

    run_batch(choose_batch, games=[game])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
