"""Trains a policy for `thirteen` against `greedy` with sb3-contrib's MaskablePPO, and writes it as a bot's folder.

python -m arena_bots.examples.train_policy DIR [--steps K] [--seed S]
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
from gymnasium.spaces import Box
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from arena_bots import training
from arena_bots.examples import policy_bot
from arena_bots.examples.policy_bot import COLUMNS, EYES, GAME, MOVES, SEATS

GAMES_AT_ONCE: Final = 256


def lead(seen: Any) -> Any:
    scores = seen[:, EYES.layout["scores"]]  # Our own comes first.
    return 10 * (scores[:, 0] - scores[:, 1:].mean(axis=1))


class ForBaselines(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 has a vector interface of its own. With `gym_env` it needs no adapter, but is slower."""

    def __init__(self) -> None:
        self.games: Any = training.vector_env(GAME, SEATS, n=GAMES_AT_ONCE, opponents="greedy")
        super().__init__(GAMES_AT_ONCE, Box(-np.inf, np.inf, COLUMNS.shape), self.games.single_action_space)

    def reset(self) -> Any:
        self.seen, self.info = self.games.reset(seed=self._seeds[0])
        return self.seen[:, COLUMNS]

    def step_async(self, actions: Any) -> None:
        self.moves = MOVES[self.info["seat"], actions]

    def step_wait(self) -> Any:
        """The reward is the change in our lead, which teaches far sooner than a win at the very end."""
        before = lead(self.seen)
        self.seen, _, over, _, self.info = self.games.step(self.moves)
        after = lead(self.seen)
        if over.any():
            after[over] = lead(np.stack(self.info["final_obs"][over]))
        return self.seen[:, COLUMNS], after - before, over, [{}] * self.num_envs

    def action_masks(self) -> Any:
        return np.take_along_axis(self.games.action_masks(), MOVES[self.info["seat"]], axis=1)

    def env_method(self, name: str) -> Any:
        return getattr(self, name)()

    def get_attr(self, name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.games, name)] * self.num_envs

    def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
        setattr(self.games, name, value)

    def env_is_wrapped(self, wrapper: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.games.close()


def train(steps: int, seed: int) -> Any:
    torch.set_num_threads(1)  # The networks are too small to gain from more.
    model = MaskablePPO(
        "MlpPolicy",
        ForBaselines(),
        learning_rate=lambda left: 2e-3 * left,
        n_steps=32,
        batch_size=1024,
        n_epochs=3,
        gamma=0.95,
        gae_lambda=0.8,
        ent_coef=0.003,
        policy_kwargs={"net_arch": [128, 64], "activation_fn": torch.nn.ReLU},
        seed=seed,
    )
    return model.learn(steps, progress_bar=sys.stdout.isatty())


def write_bot(folder: Path, model: Any) -> None:
    """The weights go into a numpy file, so that the bot needs no PyTorch, and runs in any server's sandbox."""
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    arrays = [part.detach().numpy() for layer in layers for part in (layer.weight.T, layer.bias)]
    np.savez(folder / "policy.npz", *arrays)
    shutil.copyfile(policy_bot.__file__, folder / "bot.py")
    (folder / "bot.toml").write_text(f'run = "python bot.py policy.npz"\ngames = ["{GAME}"]\n')


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a policy against greedy, and write it out as a bot.")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--steps", type=int, default=3_000_000, help="the learner's moves (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    try:
        args.folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(str(error))
    if any(args.folder.iterdir()):
        parser.error(f"{args.folder} is not empty. Name a new folder.")
    write_bot(args.folder, train(args.steps, args.seed))
    print(f"Wrote {args.folder}. Try: arena compare {args.folder} greedy --game {GAME}")


if __name__ == "__main__":
    main()
