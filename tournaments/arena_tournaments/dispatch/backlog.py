"""The deals that wait for a worker, and how they are cut into blocks."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from arena_tournaments.dispatch.pace import BLOCK_SECONDS, Pace
from arena_tournaments.model.deals import Deal, Fixture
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
    """Some deals among the same bots. They are made only when they are taken, since a round can hold millions."""

    bots: frozenset[int]
    deals: Iterator[Deal]
    left: int
    attempt: int = 0


class Cut(NamedTuple):
    event: Event
    deals: list[Deal]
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
            deals = (event.deal(fixture, number) for number in unplayed)
            self._queues[event.id].append(_Waiting(event.bots_with(fixture.lineup), deals, len(unplayed)))
            self._left += len(unplayed)

    def put_back(self, cut: Cut) -> None:
        event, deals, attempt = cut
        self._queues[event.id].extendleft(_Waiting(frozenset(d.seats), iter([d]), 1, attempt) for d in reversed(deals))
        self._left += len(deals)
        self._taken[event.id] -= len(deals)

    def take(self, plan: Plan, share: float, most_deals: MostDeals) -> Cut | None:
        """The next block's deals, from the game that has had fewest. None if all that is left has to wait.

        It has about `share` deals at most, unless that would be too short to be worth sending.
        """
        for event in sorted(plan.events, key=lambda event: self._taken[event.id]):
            if cut := self._cut(plan, event, share, most_deals):
                queue = self._queues[event.id]
                while queue and not queue[0].left:
                    queue.popleft()
                self._left -= len(cut.deals)
                self._taken[event.id] += len(cut.deals)
                return cut
        return None

    def _cut(self, plan: Plan, event: Event, share: float, most_deals: MostDeals) -> Cut | None:
        deals: list[Deal] = []
        seated: frozenset[int] = frozenset()
        attempt = 0
        for waiting in self._queues[event.id]:
            if not waiting.left or not most_deals(event, waiting.bots):
                continue
            bots = seated | waiting.bots
            programs = sum(plan.entrants[id].is_program for id in bots)
            if deals and (waiting.attempt != attempt or (bots != seated and programs > MAX_PROGRAMS)):
                break
            each = self._pace.seconds(event.id, bots)
            shortest = _SHORTEST_WITH_PROGRAMS if programs else _SHORTEST_SECONDS
            size = max(1, int(min(BLOCK_SECONDS / each, max(share, shortest / each))))
            # A few deals left over would cost as many batches as a whole block, so they come along.
            if len(deals) + waiting.left <= size + size // 3:
                size = len(deals) + waiting.left
            if (count := min(waiting.left, min(size, most_deals(event, bots)) - len(deals))) <= 0:
                break
            deals += (next(waiting.deals) for _ in range(count))
            waiting.left -= count
            seated, attempt = bots, waiting.attempt
            if waiting.left:
                break
        return Cut(event, deals, attempt) if deals else None
