import runpy
from pathlib import Path

import numpy as np
import pytest
from librt.vecs import vec

from arena_engine import COMPILED
from arena_engine.games import GAMES
from arena_engine.network import Network

TRAINER = Path(__file__).parents[2] / "engine" / "train_search.py"


@pytest.mark.skipif(not COMPILED, reason="too slow without the compiled engine")
def test_the_search_reads_from_stored_weights_what_the_trainer_learnt():
    trainer = runpy.run_path(str(TRAINER))
    tables = trainer["Tables"](GAMES["tightrope"])
    batch = tables.batch()
    scales = [trainer["Scale"](rows) for rows in (batch.positions, batch.moves)]
    scales[0].apply(batch.positions)
    scales[1].apply(batch.moves)
    policy = trainer["Policy"](batch)
    state, count = tables.states[0], batch.counts[0]
    position, moves = tables.tactics[0].describe(state, tables.features)

    # Rewards the lowest card.
    for _ in range(10):
        batch.chosen, batch.gains = batch.starts, np.ones(len(batch.starts), np.float32)
        batch.logs = policy.log_chances(batch)[batch.starts]
        policy.learn(batch, 0, 0.01)
    learnt = policy.log_chances(batch)[:count]
    network = Network(vec[float](np.frombuffer(policy.stored(*scales), "<f4").tolist()))
    read = np.array(list(network.preferences(position, moves, int(count))))

    assert read.argmax() == 0
    assert read - read[0] == pytest.approx(learnt - learnt[0], abs=1e-3)


def test_weights_for_other_features_are_refused():
    with pytest.raises(ValueError, match="trained on other features"):
        Network(vec[float]([0.0] * 100)).preferences(vec[float]([1.0]), vec[float]([1.0]), 1)
