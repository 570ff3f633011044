"""A move and what it caused, in plain words. The rules write it as they run, so no other code repeats them."""

from collections.abc import Iterable, Sequence
from typing import Any, final


@final
class Narration:
    """The sentences that `viewer` may read; with no viewer, the secrets too."""

    def __init__(self, names: Sequence[str], viewer: int | None) -> None:
        self.names = names
        self.viewer = viewer
        self.sentences: list[str] = []
        # If the move ended a round: the state before the next deal, and how many sentences there were by then.
        self.round_end: Any = None
        self.said_by_round_end = 0

    def say(self, sentence: str) -> None:
        self.sentences.append(f"{sentence}.")

    def tell(self, seat: int, words: str) -> None:
        self.say(f"{self.names[seat]} {words}")

    def tell_secret(self, seat: int, words: str, as_others_see_it: str) -> None:
        self.tell(seat, words if self.viewer is None or self.viewer == seat else as_others_see_it)

    def list_by_seat(self, heading: str, numbers: Iterable[int]) -> None:
        self.say(
            f"{heading}: " + ", ".join([f"{number} for {self.names[seat]}" for seat, number in enumerate(numbers)])
        )
