"""What the browser draws. The engine gives every position and every sentence; the scripts know no rules."""

from collections.abc import Sequence
from typing import Any, Final

from arena_engine import Setup, State
from arena_engine.general.state import GeneralState, legal_texts
from arena_engine.records import Replay
from arena_tournaments.model.matches import PlayedMatch, reopened
from arena_tournaments.model.notes import MatchNote

# A position's fields, as one viewer sees them.
Scene = dict[str, Any]
# A scene, with the sentences that lead to it.
Step = dict[str, Any]

_DEALT: Final = "The cards are dealt."


def seat_names(labels: Sequence[str]) -> list[str]:
    """Copies of one bot are told apart by their seats, which pages count from 1."""
    return [f"{label} #{seat + 1}" if labels.count(label) > 1 else label for seat, label in enumerate(labels)]


def match_facts(setup: Setup, names: Sequence[str]) -> dict[str, Any]:
    """What stays the same through a match."""
    game = setup.game
    return {
        "game": game.id,
        "names": list(names),
        "sides": setup.sides,
        "card_names": dict(game.card_names),
        "card_fields": sorted(game.notation.card_fields),
        "general": game.is_general,
        "stand_in": game.stand_in,
    }


def scene_of(state: State, viewer: int | None) -> Scene:
    """The whole position, or with a `viewer` that seat's view and nothing else."""
    if isinstance(state, GeneralState):
        return _general_scene(state, viewer)
    scene = state.position() if viewer is None else state.view(viewer).fields()
    scene.pop("unseen", None)
    return scene


def _general_scene(state: GeneralState, viewer: int | None) -> Scene:
    """`shared` and `own` name the fields in the middle and at each seat. Each value has a key of its own, so that a
    replay can give just those that change. A drawing is the field with no name.
    """

    def shown_to(seat: int) -> dict[str, Any]:
        view = state.view(seat)
        return {"": view.drawing} if view.drawing else view.fields()

    own: list[dict[str, Any]] = [{}] * state.players
    if viewer is not None:
        shared = shown_to(viewer)
    elif drawing := state.whole_drawing():
        shared = {"": drawing}
    else:
        views = [shown_to(seat) for seat in range(state.players)]
        shared = {name: value for name, value in views[0].items() if all(each.get(name) == value for each in views)}
        own = [{name: value for name, value in view.items() if name not in shared} for view in views]
    return {
        **({} if viewer is None else {"seat": viewer}),
        "players": state.players,
        "to_move": state.seat(),
        "round": 0,
        "scores": state.scores() if state.is_over() else None,
        "shared": list(shared),
        "own": [list(fields) for fields in own],
        **{
            f"{at}:{name}": value
            for at, fields in (("shared", shared), *enumerate(own))
            for name, value in fields.items()
        },
    }


def offered_moves(setup: Setup, state: State) -> list[dict[str, Any]]:
    game = setup.game
    return [
        {"move": move, "text": text, **({} if game.is_general else game.move_parts(move))}
        for move, text in zip(state.legal_moves(), legal_texts(state), strict=True)
    ]


def steps_of(state: State, move: int, viewer: int | None, names: Sequence[str]) -> list[Step]:
    """What `move` would show: one step, or two if it ends a round and the cards are then cleared away."""
    stages = state.stages(move, viewer, names)
    return [
        {"said": said or [_DEALT], "scene": scene_of(position, viewer), "round_over": position is not stages[-1][1]}
        for said, position in stages
    ]


def first_step(state: State, viewer: int | None) -> Step:
    said = "The game begins." if isinstance(state, GeneralState) else _DEALT
    return {"said": [said], "scene": scene_of(state, viewer), "round_over": False}


def replay_data(
    setup: Setup, match: PlayedMatch, names: Sequence[str], notes: Sequence[MatchNote] = ()
) -> dict[str, Any]:
    """`notes` are those that the reader may see."""
    return {
        **_viewpoints(setup, *reopened(setup, match.replay), names),
        "ranks": match.ranks,
        "faults": [fault._asdict() for fault in match.faults],
        "notes": [{"seat": seat, "turn": turn, **note._asdict()} for seat, turn, note in notes],
    }


def recorded_data(played: Replay, names: Sequence[str]) -> dict[str, Any]:
    """The same, for a record."""
    return {
        **_viewpoints(played.setup, played.first.clone(), played.moves, names),
        "ranks": played.ranks,
        "faults": [fault._asdict() for fault in played.faults],
        "notes": [note._asdict() for note in played.notes],
    }


def _viewpoints(setup: Setup, state: State, moves: Sequence[int], names: Sequence[str]) -> dict[str, Any]:
    """A match from each of its `viewpoints`: the first sees all hands, and the rest one seat's.

    A viewpoint has each step's scene, as changes to the scene before it. `said` has each step's sentences; a seat has
    them only where it is told less. `moves` has how many moves have been made at each step.
    """
    viewers = [None, *range(setup.players)]
    steps = [[first_step(state, viewer)] for viewer in viewers]
    made = [0]
    for number, move in enumerate(moves, 1):
        for own, viewer in zip(steps, viewers, strict=True):
            own += steps_of(state, move, viewer, names)
        made += [number] * (len(steps[0]) - len(made))
        state.apply(move)
    return {
        **match_facts(setup, names),
        "moves": made,
        "viewpoints": [_viewpoint(own, steps[0]) for own in steps],
    }


def _viewpoint(steps: list[Step], all_hands: list[Step]) -> dict[str, Any]:
    scenes = [step["scene"] for step in steps]
    said = {
        n: step["said"] for n, step in enumerate(steps) if steps is all_hands or step["said"] != all_hands[n]["said"]
    }
    return {"changes": list(map(_changes, [{}, *scenes], scenes)), "said": said}


def _changes(before: Scene, after: Scene) -> Scene:
    """The fields that differ. A list or a text that only grew is given as `+name`, with what was added."""
    changes = {}
    for name, value in after.items():
        old = before.get(name)
        if name in before and old == value:
            continue
        if old and isinstance(old, list | str) and type(value) is type(old) and value[: len(old)] == old:
            changes[f"+{name}"] = value[len(old) :]
        else:
            changes[name] = value
    return changes
