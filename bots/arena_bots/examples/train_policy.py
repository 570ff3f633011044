"""Trains a policy against `greedy` with sb3-contrib's MaskablePPO, and writes it out as a bot's folder.

python -m arena_bots.examples.train_policy DIR [--game G] [--players N] [--steps K] [--seed S]
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnv

from arena_bots import training
from arena_bots.examples import policy_bot
from arena_engine.errors import ArenaError

GAMES_AT_ONCE: Final = 256
STEPS_A_ROLLOUT: Final = 32


class ForBaselines(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 has a vector interface of its own. With `gym_env` it needs no adapter, but is slower."""

    def __init__(self, games: Any) -> None:
        self.games = games
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)

    def reset(self) -> Any:
        self.seen = self.games.reset(seed=self._seeds[0])[0]
        return self.seen

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        """The reward is the change in our lead, which teaches far sooner than a win at the very end."""
        before = self.lead(self.seen)
        self.seen, _, over, _, info = self.games.step(self.actions)
        after = self.lead(self.seen)
        if over.any():
            after[over] = self.lead(np.stack(info["final_obs"][over]))
        return self.seen, after - before, over, [{}] * self.num_envs

    def lead(self, seen: Any) -> Any:
        scores = seen[:, self.games.observer.layout["scores"]]  # Our own comes first.
        return (scores[:, 0] - scores[:, 1:].mean(axis=1)) * (-10 if self.games.setup.game.lowest_wins else 10)

    def env_method(self, name: str) -> Any:
        return getattr(self.games, name)()

    def get_attr(self, name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.games, name)] * self.num_envs

    def set_attr(self, name: str, value: Any, indices: Any = None) -> None:
        setattr(self.games, name, value)

    def env_is_wrapped(self, wrapper: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        self.games.close()


def train(games: Any, steps: int, seed: int) -> Any:
    torch.set_num_threads(1)  # The networks are too small to gain from more.
    model = MaskablePPO(
        "MlpPolicy",
        ForBaselines(games),
        learning_rate=lambda left: 5e-3 * left,
        n_steps=STEPS_A_ROLLOUT,
        batch_size=1024,
        n_epochs=2,
        gamma=0.95,
        gae_lambda=0.7,
        ent_coef=0.005,
        policy_kwargs={"net_arch": {"pi": [], "vf": [64]}, "activation_fn": torch.nn.ReLU},
        seed=seed,
    )
    return model.learn(steps, progress_bar=sys.stdout.isatty())


def write_bot(folder: Path, game: str, players: int, model: Any) -> None:
    """The weights go into a numpy file, so that the bot needs no PyTorch, and runs in any server's sandbox."""
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    arrays = [part.detach().numpy() for layer in layers for part in (layer.weight.T, layer.bias)]
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "policy.npz", *arrays, game=game, players=players)
    shutil.copyfile(policy_bot.__file__, folder / "bot.py")
    (folder / "bot.toml").write_text(f'run = "python bot.py policy.npz"\ngames = ["{game}"]\n')


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a policy against greedy, and write it out as a bot.")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--game", default="take-that")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--steps", type=int, default=4_000_000, help="the learner's moves (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    try:
        if args.folder.exists() and any(args.folder.iterdir()):
            raise ArenaError(f"{args.folder} is not empty. Name a new folder.")
        games = training.vector_env(args.game, args.players, n=GAMES_AT_ONCE, opponents="greedy")
        write_bot(args.folder, games.setup.game.id, args.players, train(games, args.steps, args.seed))
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    print(f"Wrote {args.folder}. Try: arena compare {args.folder} greedy --game {games.setup.game.id}")


if __name__ == "__main__":
    main()
