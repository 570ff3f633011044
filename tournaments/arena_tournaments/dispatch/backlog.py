"""The deals that wait for a worker, and how they are cut into blocks."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from arena_tournaments.dispatch.pace import BLOCK_SECONDS, Pace
from arena_tournaments.model.deal_list import DealList, Part
from arena_tournaments.model.deals import Fixture, with_stragglers
from arena_tournaments.model.plan import Event, Plan

# A block takes in further line-ups only while its programs stay this few, since each needs a process per rotation.
MAX_PROGRAMS: Final = 16
# Near the end, blocks are not cut shorter than this. With programs, a block has a second or so of fixed costs.
_SHORTEST_SECONDS: Final = 0.25
_SHORTEST_WITH_PROGRAMS: Final = 1.5

# The most deals that a block may have if these bots play in it. Zero if they have to wait.
MostDeals = Callable[[Event, Collection[int]], int]


@dataclass
class _Waiting:
    fixture: Fixture
    numbers: Sequence[int]
    bots: frozenset[int]
    attempt: int = 0


class Cut(NamedTuple):
    event: Event
    deals: DealList
    attempt: int


class Backlog:
    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._queues: dict[int, deque[_Waiting]] = defaultdict(deque)
        self._left = 0
        # By event, the deals that are stored or in play.
        self._taken: Counter[int] = Counter()

    def __len__(self) -> int:
        return self._left

    def add(self, event: Event, fixture: Fixture, unplayed: Sequence[int]) -> None:
        """`unplayed` has the numbers of the fixture's deals that are still to play."""
        self._taken[event.id] += fixture.deals - len(unplayed)
        if unplayed:
            self._queues[event.id].append(_Waiting(fixture, unplayed, event.bots_with(fixture.lineup)))
            self._left += len(unplayed)

    def put_back(self, cut: Cut) -> None:
        event, deals, attempt = cut
        for fixture, numbers in reversed(deals.parts):
            self._queues[event.id].appendleft(_Waiting(fixture, numbers, event.bots_with(fixture.lineup), attempt))
        self._left += len(deals)
        self._taken[event.id] -= len(deals)

    def take(self, plan: Plan, share: float, most_deals: MostDeals) -> Cut | None:
        """The next block's deals, from the game that has had fewest. None if all that is left has to wait.

        It has about `share` deals at most, unless that would be too short to be worth sending.
        """
        for event in sorted(plan.events, key=lambda event: self._taken[event.id]):
            if cut := self._cut(plan, event, share, most_deals):
                queue = self._queues[event.id]
                while queue and not queue[0].numbers:
                    queue.popleft()
                self._left -= len(cut.deals)
                self._taken[event.id] += len(cut.deals)
                return cut
        return None

    def _cut(self, plan: Plan, event: Event, share: float, most_deals: MostDeals) -> Cut | None:
        parts: list[Part] = []
        seated: frozenset[int] = frozenset()
        attempt = deals = 0
        for waiting in self._queues[event.id]:
            if not (left := len(waiting.numbers)) or not most_deals(event, waiting.bots):
                continue
            bots = seated | waiting.bots
            programs = sum(plan.entrants[id].is_program for id in bots)
            if deals and (waiting.attempt != attempt or (bots != seated and programs > MAX_PROGRAMS)):
                break
            each = self._pace.seconds(event.id, bots)
            shortest = _SHORTEST_WITH_PROGRAMS if programs else _SHORTEST_SECONDS
            size = max(1, int(min(BLOCK_SECONDS / each, max(share, shortest / each))))
            size = min(int(with_stragglers(size, deals + left)), most_deals(event, bots))
            if (count := min(left, size - deals)) <= 0:
                break
            parts.append(Part(waiting.fixture, waiting.numbers[:count]))
            waiting.numbers = waiting.numbers[count:]
            seated, attempt, deals = bots, waiting.attempt, deals + count
            if waiting.numbers:
                break
        return Cut(event, DealList(event, parts), attempt) if parts else None
