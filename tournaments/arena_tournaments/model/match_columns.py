"""A block's matches in the form in which the store keeps them.

Workers make it, so that the one driver, which all of them feed, does next to nothing for each match.
"""

import json
import struct
from collections.abc import Iterator, Sequence
from typing import Final, overload

from arena_tournaments.model.faults import Fault
from arena_tournaments.model.matches import PlayedMatch, exact_scores
from arena_tournaments.model.notes import MatchNote

# The bits of a seat's mark in an outcome. A fraction is there as a float32, for sums, and exactly in the replay.
FAULTED: Final = 1
FRACTION: Final = 2


def pack_outcome(match: PlayedMatch) -> bytes:
    """Entrants, scores, ranks and marks, by seat. Stores keep this format, so it never changes."""
    players = len(match.seats)
    is_fraction = type(sum(match.scores)) is float
    marks = [FRACTION * is_fraction] * players
    for fault in match.faults:
        marks[fault.seat] |= FAULTED
    layout = f"<{players}i{players}{'f' if is_fraction else 'i'}{2 * players}i"
    return struct.pack(layout, *match.seats, *match.scores, *match.ranks, *marks)


def unpack_match(
    deal: int, rotation: int, outcome: bytes, faults: str | None, replay: bytes, notes: Sequence[MatchNote] = ()
) -> PlayedMatch:
    values = struct.unpack(f"<{len(outcome) // 4}i", outcome)
    n = len(values) // 4
    listed = [Fault(*fault) for fault in json.loads(faults)] if faults else []
    scores = exact_scores(replay) if max(values[3 * n :]) & FRACTION else list(values[n : 2 * n])
    return PlayedMatch(deal, rotation, values[:n], scores, list(values[2 * n : 3 * n]), listed, replay, notes)


class MatchColumns(Sequence[PlayedMatch]):
    def __init__(self, matches: Sequence[PlayedMatch]) -> None:
        self.deals = [match.deal for match in matches]
        self.rotations = [match.rotation for match in matches]
        self.outcomes = [pack_outcome(match) for match in matches]
        self.replays = [match.replay for match in matches]
        # Those with faults or notes, by their places.
        self.unusual = {place: match for place, match in enumerate(matches) if match.faults or match.notes}
        # By entrant, the deals that it sat in.
        self.appearances: dict[int, list[int]] = {}
        for match in matches:
            for entrant in () if match.rotation else set(match.seats):
                self.appearances.setdefault(entrant, []).append(match.deal)

    def __len__(self) -> int:
        return len(self.deals)

    def __iter__(self) -> Iterator[PlayedMatch]:
        return map(self._at, range(len(self)))

    @overload
    def __getitem__(self, place: int) -> PlayedMatch: ...
    @overload
    def __getitem__(self, place: slice) -> list[PlayedMatch]: ...
    def __getitem__(self, place: int | slice) -> PlayedMatch | list[PlayedMatch]:
        places = range(len(self))[place]
        return self._at(places) if isinstance(places, int) else [*map(self._at, places)]

    def _at(self, place: int) -> PlayedMatch:
        return self.unusual.get(place) or unpack_match(
            self.deals[place], self.rotations[place], self.outcomes[place], None, self.replays[place]
        )
