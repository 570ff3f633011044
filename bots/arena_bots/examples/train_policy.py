"""Trains a policy for `tightrope` against `greedy` with sb3-contrib's MaskablePPO, and writes it as a bot's folder.

python -m arena_bots.examples.train_policy DIR [--steps K] [--seed S]
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
from gymnasium.spaces import Box, Discrete
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.vec_env import VecEnv
from torch import nn

from arena_bots import training
from arena_bots.examples import policy_bot
from arena_bots.examples.policy_bot import EYES, GAME, HAND, SEATS, cards_in, facts_of

GAMES_AT_ONCE: Final = 256
WIDTH: Final = 48


def lead(seen: Any) -> Any:
    scores = seen[:, EYES.layout["scores"]]  # Our own comes first, and the lowest wins.
    return 10 * (scores[:, 1:].mean(axis=1) - scores[:, 0])


class ForBaselines(VecEnv):  # type: ignore[misc]
    """Stable-Baselines3 has a vector interface of its own. With `gym_env` it needs no adapter, but is slower."""

    def __init__(self) -> None:
        self.games: Any = training.vector_env(GAME, SEATS, n=GAMES_AT_ONCE, opponents="greedy")
        shape = facts_of(self.games.reset()[0]).shape[1:]
        super().__init__(GAMES_AT_ONCE, Box(-np.inf, np.inf, shape), Discrete(HAND))

    def reset(self) -> Any:
        self.seen, _ = self.games.reset(seed=self._seeds[0])
        return facts_of(self.seen)

    def step_async(self, actions: Any) -> None:
        self.moves = cards_in(self.seen)[0][np.arange(self.num_envs), actions]

    def step_wait(self) -> Any:
        """A round is an episode, and its reward is the change in our lead. That teaches far sooner than a win."""
        before = self.seen
        self.seen, _, over, _, info = self.games.step(self.moves)
        after = self.seen.copy()
        if over.any():
            after[over] = np.stack(info["final_obs"][over])
        round_over = (self.seen != before)[:, EYES.layout["round"].start]
        return facts_of(self.seen), lead(after) - lead(before), round_over, [{}] * self.num_envs

    def action_masks(self) -> Any:
        return cards_in(self.seen)[1]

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


class CardByCard(nn.Module):  # type: ignore[misc]
    """One network scores each card in turn, so that what it learns of one holds for all. The critic sees the hand."""

    latent_dim_pi, latent_dim_vf = HAND, WIDTH

    def __init__(self, facts: int) -> None:
        super().__init__()
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU())
            for inputs in (facts // HAND, facts)
        )
        self.actor.append(nn.Linear(WIDTH, 1))

    def forward_actor(self, facts: Any) -> Any:
        return self.actor(facts.unflatten(1, (HAND, -1))).squeeze(2)

    def forward_critic(self, facts: Any) -> Any:
        return self.critic(facts)

    def forward(self, facts: Any) -> Any:
        return self.forward_actor(facts), self.forward_critic(facts)


class Policy(MaskableActorCriticPolicy):  # type: ignore[misc]
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = CardByCard(self.features_dim)


def train(steps: int, seed: int) -> Any:
    torch.set_num_threads(1)  # The networks are too small to gain from more.
    model = MaskablePPO(
        Policy,
        ForBaselines(),
        learning_rate=lambda left: 3e-3 * left,
        n_steps=32,
        batch_size=512,
        n_epochs=3,
        gamma=1.0,
        gae_lambda=0.7,
        ent_coef=0.003,
        policy_kwargs={"ortho_init": False},
        seed=seed,
    )
    model.policy.action_net = nn.Identity()  # The cards' scores are the logits as they stand.
    return model.learn(steps, progress_bar=sys.stdout.isatty())


def write_bot(folder: Path, model: Any) -> None:
    """The weights go into a numpy file, so that the bot needs no PyTorch, and runs in any server's sandbox."""
    layers = model.policy.mlp_extractor.actor[::2]
    arrays = [part.detach().numpy() for layer in layers for part in (layer.weight.T, layer.bias)]
    np.savez(folder / "policy.npz", *arrays)
    shutil.copyfile(policy_bot.__file__, folder / "bot.py")
    (folder / "bot.toml").write_text(f'run = "python bot.py policy.npz"\ngames = ["{GAME}"]\n')


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a policy against greedy, and write it out as a bot.")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--steps", type=int, default=500_000, help="the learner's moves (default: %(default)s)")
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
