"""What the browser draws. The engine gives every position and every sentence; the scripts know no rules."""

from collections.abc import Sequence
from typing import Any

from arena_engine import Setup, State
from arena_engine.records import Stacked
from arena_tournaments import replays
from arena_tournaments.blocks import PlayedMatch

Scene = dict[str, Any]


def seat_names(labels: Sequence[str]) -> list[str]:
    """Copies of one bot are told apart by their seats."""
    return [f"{label} #{seat}" if labels.count(label) > 1 else label for seat, label in enumerate(labels)]


def cast(setup: Setup, names: Sequence[str]) -> dict[str, Any]:
    """What stays the same through a match."""
    game = setup.game
    return {
        "game": game.id,
        "names": list(names),
        "sides": setup.sides,
        "card_names": dict(game.card_names),
        "card_fields": sorted(game.notation.card_fields),
    }


def scene_of(state: State, viewer: int | None) -> Scene:
    """The whole position, or with a `viewer` that seat's view and nothing else."""
    scene = state.position() if viewer is None else state.view(viewer).fields()
    scene.pop("unseen", None)
    return scene


def film(setup: Setup, match: PlayedMatch, names: Sequence[str]) -> dict[str, Any]:
    """A match as a list of reels: the first sees all hands, and the others are each seat's view.

    A reel has the scene before any move and after each, as changes to the scene before it. `said` has each move's
    sentences; a seat's reel has them only where that seat is told less.
    """
    shuffles, moves = replays.unpack(match.replay)
    state = setup.start(Stacked(setup.game, shuffles))
    viewers = [None, *range(setup.players)]
    scenes = [[scene_of(state, viewer)] for viewer in viewers]
    said: list[dict[int, list[str]]] = [{} for _ in viewers]
    for number, move in enumerate(moves, 1):
        for reel, viewer in enumerate(viewers):
            if (sentences := state.narrate(move, viewer, names)) != said[0].get(number):
                said[reel][number] = sentences
        state.apply(move)
        for reel, viewer in enumerate(viewers):
            scenes[reel].append(scene_of(state, viewer))
    reels = [
        {"changes": list(map(_changes, [{}, *own], own)), "said": told} for own, told in zip(scenes, said, strict=True)
    ]
    return {**cast(setup, names), "reels": reels, "ranks": match.ranks, "faults": [f._asdict() for f in match.faults]}


def _changes(before: Scene, after: Scene) -> Scene:
    """The fields that differ. A list that only grew is given as `+name`, with what was added."""
    changes = {}
    for name, value in after.items():
        old = before.get(name)
        if name in before and old == value:
            continue
        if old and isinstance(old, list) and value[: len(old)] == old:
            changes[f"+{name}"] = value[len(old) :]
        else:
            changes[name] = value
    return changes
