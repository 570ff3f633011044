"""A game of OpenSpiel's in progress. Chance is played out at once, and seats that move together are asked in turn."""

import json
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any, Final, NamedTuple, Self

from mypy_extensions import i64

from arena_engine.cards import NO_CARDS, from_list
from arena_engine.errors import ArenaError
from arena_engine.general.guard import GameFailure
from arena_engine.general.state import GeneralState
from arena_engine.rng import Rng
from arena_engine.state import NOBODY

# OpenSpiel's own numbers for the players that are not seats.
_CHANCE: Final = -1
_EVERYONE: Final = -2
# What stands for the move of a seat that has none, when the others move together.
_NO_ACTION: Final = 0
# What pybind11 turns C++'s exceptions into.
_FAILURES: Final = (RuntimeError, IndexError, ValueError)


class Loaded(NamedTuple):
    """An OpenSpiel game with its parameters, and the facts about it that each move would otherwise ask for."""

    id: str
    game: Any
    string: str  # What OpenSpiel loads it from.
    is_open: bool  # Whether every seat sees everything.
    has_information_state: bool
    has_observation: bool
    tensor: str  # The method that gives a seat's numbers, if there is one.
    sampler: Any


class SpielState(GeneralState):
    """Its chance comes from `seed`, or from the actions in `script` if it is played again."""

    guesses_for_any_seat = False

    def __init__(self, loaded: Loaded, seed: int, script: Sequence[int] | None = None) -> None:
        self.players = loaded.game.num_players()
        self.loaded = loaded
        self._seed = seed
        self._script = script
        self._draws = self._made = 0
        # While the seats move together: the moves of those that have been asked. No view depends on them.
        self._joint: list[int] | None = None
        try:
            self.spiel = loaded.game.new_initial_state()
            self._settle()
        except _FAILURES as error:
            raise self._failure(error) from None

    def play(self, move: i64) -> None:
        self._made += 1
        spiel = self.spiel
        try:
            if self._joint is not None:
                self._joint = [*self._joint, move]
            else:
                spiel.apply_action(move)
                if (seat := spiel.current_player()) >= 0 and (legal := spiel.legal_actions()):
                    self.to_move, self.legal = seat, from_list(legal)
                    return
            self._settle()
        except _FAILURES as error:
            raise self._failure(error) from None

    def clone(self) -> Self:
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), spiel=self.spiel.clone())
        twin.players, twin.to_move, twin.legal = self.players, self.to_move, self.legal
        return twin

    def guess(self, seat: int, seed: int) -> Self:
        twin = self.clone()
        twin._seed, twin._script = seed, None
        if not self.loaded.is_open:
            try:
                twin.spiel = self.spiel.resample_from_infostate(seat, self.loaded.sampler(seed >> 1, 0.0, 1.0))
            except _FAILURES as error:
                raise self._failure(error) from None
        return twin

    def move_texts(self) -> Sequence[str]:
        legal = self.legal_moves()
        try:
            texts = [" ".join(self.spiel.action_to_string(self.to_move, move).split()) for move in legal]
        except _FAILURES as error:
            raise self._failure(error) from None
        if len(set(texts)) == len(texts) and all(texts):
            return texts
        counts = Counter(texts)
        return [
            text if text and counts[text] == 1 else f"{text} #{move}".strip()
            for text, move in zip(texts, legal, strict=True)
        ]

    def move_keys(self) -> Sequence[Hashable]:
        return self.legal_moves()

    def move_is_public(self) -> bool:
        return self.loaded.is_open and self._joint is None

    def moves_made(self) -> int:
        return self._made

    def final_scores(self) -> Sequence[float]:
        scores: list[float] = self.spiel.returns() if self.to_move == NOBODY else [0] * self.players
        return scores

    def shown_to(self, seat: int) -> tuple[str, str, Sequence[float]]:
        loaded, spiel, texts = self.loaded, self.spiel, {}
        try:
            if loaded.has_information_state:
                texts["information_state"] = spiel.information_state_string(seat)
            if loaded.has_observation:
                texts["observation_string"] = spiel.observation_string(seat)
            numbers = getattr(spiel, loaded.tensor)(seat) if loaded.tensor and self.to_move != NOBODY else []
        except _FAILURES as error:
            raise self._failure(error) from None
        # With nothing hidden, the observation is the board, and a person needs no more.
        drawing = texts.get("observation_string", "").strip("\n") if loaded.is_open else ""
        return json.dumps(texts, ensure_ascii=False, separators=(",", ":")), drawing, numbers

    def whole_drawing(self) -> str:
        return str(self.spiel).strip("\n")

    def transcript(self) -> dict[str, Any]:
        return {"spiel_game": self.loaded.string, "history": self.spiel.history()}

    def scripted_move(self) -> int:
        """The move that `script` has for the seat to move."""
        return self._scripted(len(self.spiel.history()) + len(self._joint or ()))

    def _settle(self) -> None:
        """Goes on until a seat has to move, or the game is over."""
        spiel = self.spiel
        while (seat := spiel.current_player()) < 0:
            if seat == _CHANCE:
                spiel.apply_action(self._draw())
            elif seat != _EVERYONE:
                self.to_move, self.legal = NOBODY, NO_CARDS
                return
            elif (seat := len(joint := self._joint or [])) == self.players:
                self._joint = None
                spiel.apply_actions(joint)
            elif legal := spiel.legal_actions(seat):
                self._joint, self.to_move, self.legal = joint, seat, from_list(legal)
                return
            else:
                self._joint = [*joint, _NO_ACTION]
        if spiel.is_terminal():
            self.to_move, self.legal = NOBODY, NO_CARDS
        elif legal := spiel.legal_actions():
            self.to_move, self.legal = seat, from_list(legal)
        else:
            raise RuntimeError(f"seat {seat} has no legal move, and the game is not over")

    def _draw(self) -> int:
        """The nth outcome has a number of its own, so the rotations of a deal keep their luck as play differs."""
        outcomes = self.spiel.chance_outcomes()
        if self._script is not None:
            action = self._scripted(place := len(self.spiel.history()))
            if action not in dict(outcomes):
                raise ArenaError(f"history[{place}] is {action}, which chance cannot give there.")
            return action
        self._draws += 1
        left = (int(Rng(self._seed, self._draws).word()) + 0.5) / 2**32
        for action, probability in outcomes:
            if (left := left - probability) < 0:
                return int(action)
        return int(max(outcomes, key=lambda outcome: outcome[1])[0])

    def _scripted(self, place: int) -> int:
        if self._script is None or place >= len(self._script):
            raise ArenaError(f"history[{place}] is missing.")
        return self._script[place]

    def _failure(self, error: Exception) -> ArenaError:
        if isinstance(error, ArenaError):
            return error
        return GameFailure(f"The game {self.loaded.id} failed: {' '.join(str(error).split())[:200].rstrip('.')}.")
