"""What the states of general games share. They are `State`s, so the referee's compiled loop plays them too."""

from collections.abc import Hashable, Sequence
from operator import index
from typing import Any, Final, Self, SupportsIndex

from arena_engine.errors import ArenaError, IllegalMove, quoted
from arena_engine.general.view import GeneralView
from arena_engine.state import State

_CHOICES_SHOWN: Final = 30


class GeneralState(State):
    """A subclass keeps `players`, `to_move` and `legal` up to date."""

    # Whether `guess` serves a seat that is not to move.
    guesses_for_any_seat = True

    def scores(self) -> list[Any]:
        """Whole numbers or fractions, and all 0 until the game is over."""
        return [int(score) if score == int(score) else score for score in self.final_scores()]

    def ranks(self) -> list[int]:
        merits = self.merits()
        best_first = sorted(merits, reverse=True)
        return [1 + best_first.index(own) for own in merits]

    def merits(self) -> Sequence[float]:
        """What seats are ranked by, highest first."""
        return self.final_scores()

    def move_name(self, move: SupportsIndex) -> str:
        """Only a legal move has a text, since its number may mean something else at another turn."""
        legal = self.legal_moves()
        return self.move_texts()[legal.index(index(move))] if index(move) in legal else f"move {index(move)}"

    def parse_move(self, text: str) -> int:
        """The legal move that is written so."""
        if (place := find_text(text, self.move_texts())) is None:
            raise IllegalMove(self._refusal(quoted(text)))
        return self.legal_moves()[place]

    def view(self, seat: SupportsIndex) -> GeneralView:
        if not 0 <= (number := index(seat)) < self.players:
            raise ArenaError(f"There is no seat {number}: the seats are 0 to {self.players - 1}.")
        made = self.moves_made()

        def guess(seed: int) -> State:
            if made != self.moves_made():
                raise ArenaError("The game has moved on since this view, so it can no longer be sampled.")
            return self.guess(number, seed)

        texts, choices = (self.move_texts(), self.own_moves()) if number == self.to_move else ((), ())
        return GeneralView(number, self.players, *self.shown_to(number), texts, choices, guess)

    def stages(self, move: SupportsIndex, viewer: int | None, names: Sequence[str]) -> list[tuple[list[str], State]]:
        names = names or [f"Seat {seat}" for seat in range(self.players)]
        seat, after = self.to_move, self.clone()
        after.apply(move)
        is_known = viewer in (None, seat) or self.move_is_public()
        said = [f"{names[seat]} chooses {self.move_name(move)}" if is_known else f"{names[seat]} moves"]
        if after.is_over():
            scores = ", ".join(f"{score:g} for {name}" for score, name in zip(after.scores(), names, strict=False))
            said.append(f"The game is over. Final scores: {scores}")
        return [([sentence.removesuffix(".") + "." for sentence in said], after)]

    def position(self) -> dict[str, Any]:
        return {"players": self.players, "to_move": self.to_move, "round": 0, "drawing": self.whole_drawing()}

    def shuffles(self) -> list[list[int]]:
        return []

    def _why_illegal(self, move: int) -> str:
        return self._refusal(f"Move {move}")

    def _refusal(self, name: str) -> str:
        if self.is_over():
            return f"{name} is not legal: the game is over."
        texts = self.move_texts()
        more = f" and {len(texts) - _CHOICES_SHOWN} more" if len(texts) > _CHOICES_SHOWN else ""
        return (
            f"{name} is not legal for seat {self.to_move}. The choices are {', '.join(texts[:_CHOICES_SHOWN])}{more}."
        )

    # What each kind of game defines, besides `play`.

    def clone(self) -> Self:
        raise NotImplementedError

    def move_texts(self) -> Sequence[str]:
        """One for each legal move, all different."""
        raise NotImplementedError

    def move_keys(self) -> Sequence[Hashable]:
        """One for each legal move, which means the same move in every position."""
        raise NotImplementedError

    def own_moves(self) -> Sequence[Any]:
        """The legal moves as the game's own code gave them."""
        return self.legal_moves()

    def move_is_public(self) -> bool:
        """Whether the other seats may be told the move that is made next."""
        raise NotImplementedError

    def moves_made(self) -> int:
        raise NotImplementedError

    def final_scores(self) -> Sequence[float]:
        raise NotImplementedError

    def shown_to(self, seat: int) -> tuple[str, str, Sequence[float]]:
        """The seat's view as JSON, its drawing and its observation."""
        raise NotImplementedError

    def whole_drawing(self) -> str:
        """The position with nothing hidden, if the game can draw it."""
        return ""

    def guess(self, seat: int, seed: int) -> Self:
        """A copy in which what `seat` cannot see, and all chance to come, is drawn anew."""
        raise NotImplementedError

    def transcript(self) -> dict[str, Any]:
        """The chance and the moves so far, under a record's keys. The game's `reopen` plays them again."""
        raise NotImplementedError


def legal_texts(state: State) -> list[str]:
    """The text of each legal move, in any game."""
    return list(state.move_texts() if isinstance(state, GeneralState) else map(state.move_name, state.legal_moves()))


def find_text(text: str, texts: Sequence[str]) -> int | None:
    """The place of `text`, or else of the only one that differs from it in letter case and spacing alone."""
    if text in texts:
        return texts.index(text)
    alike = [place for place, each in enumerate(texts) if each.lower().split() == text.lower().split()]
    return alike[0] if len(alike) == 1 else None
