"""Trains a linear policy by self-play with REINFORCE, and writes it out as a bot's folder.

python -m arena_bots.examples.train_policy DIR [--game G] [--players N] [--games K] [--seed S]
"""

import argparse
import shutil
import sys
from pathlib import Path
from typing import Any

import numpy as np

from arena_bots import training
from arena_bots.examples import policy_bot
from arena_engine.errors import ArenaError

GAMES_A_STEP = 10
LEARNING_RATE = 0.01


def train(env: Any, games: int, seed: int) -> np.ndarray:
    """The weights from observation to move, with the bias as their last row."""
    rng = np.random.default_rng(seed)
    weights = np.zeros((env.observer.size + 1, env.setup.game.move_count), np.float32)
    squares = np.zeros_like(weights)
    env.reset(seed=seed)
    for step in range(1, max(1, games // GAMES_A_STEP) + 1):
        gradient = np.add.reduce([self_play(env, weights, rng) for _ in range(GAMES_A_STEP)])
        # RMSProp: each weight's step is measured against the size of its own recent gradients.
        squares += (gradient**2 - squares) / min(step, 100)
        weights += LEARNING_RATE * gradient / (np.sqrt(squares) + 1e-3)
    return weights


def self_play(env: Any, weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Plays one game with the policy in every seat. The gradient makes the winners' choices likelier."""
    movers, inputs, surprises, rewards = [], [], [], {}
    env.reset()
    for agent in env.agent_iter():
        seen, rewards[agent], over, _, _ = env.last()
        if over:
            env.step(None)
            continue
        features = np.append(seen["observation"], np.float32(1))
        legal = np.flatnonzero(seen["action_mask"])
        scores = features @ weights[:, legal]
        odds = np.exp(scores - scores.max())
        move = legal[np.argmax(scores + rng.gumbel(size=len(legal)))]  # A draw in proportion to the odds.
        surprise = np.zeros(weights.shape[1], np.float32)
        surprise[legal] = (legal == move) - odds / odds.sum()
        movers.append(agent)
        inputs.append(features)
        surprises.append(surprise)
        env.step(move)
    outcomes = np.array([[rewards[agent]] for agent in movers], np.float32)
    return np.asarray(np.stack(inputs).T @ (np.stack(surprises) * outcomes))


def write_bot(folder: Path, game: str, players: int, weights: np.ndarray) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    np.savez(folder / "policy.npz", game=game, players=players, weights=weights[:-1], bias=weights[-1])
    shutil.copyfile(policy_bot.__file__, folder / "bot.py")
    (folder / "bot.toml").write_text(f'run = "python bot.py policy.npz"\ngames = ["{game}"]\n')


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a small policy, and write it out as a bot.")
    parser.add_argument("folder", type=Path, help="a new or empty folder")
    parser.add_argument("--game", default="take-that")
    parser.add_argument("--players", type=int, default=4)
    parser.add_argument("--games", type=int, default=300, help="games of self-play (default: 300)")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    try:
        if args.folder.exists() and any(args.folder.iterdir()):
            raise ArenaError(f"{args.folder} is not empty. Name a new folder.")
        env = training.env(args.game, args.players)
        write_bot(args.folder, env.setup.game.id, args.players, train(env, args.games, args.seed))
    except (ValueError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    print(f"Wrote {args.folder}. Try: arena compare {args.folder} random --game {env.setup.game.id}")


if __name__ == "__main__":
    main()
