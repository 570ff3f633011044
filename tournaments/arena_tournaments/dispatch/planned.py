"""The job of playing a plan's deals in order."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import Final

from arena_tournaments.dispatch.job import Job, Offer, Sink
from arena_tournaments.dispatch.pace import BLOCK_SECONDS
from arena_tournaments.model.deals import Deal
from arena_tournaments.model.plan import Event, Plan
from arena_tournaments.sandbox.sandbox import Sandbox

# A block takes in further line-ups only while its programs stay this few, since each needs a process per rotation.
_MAX_PROGRAMS: Final = 8
# Near the end, blocks are not cut shorter than this. With programs, a block has a second or so of fixed costs.
_SHORTEST_SECONDS: Final = 0.25
_SHORTEST_WITH_PROGRAMS: Final = 1.5


class PlannedJob(Job):
    def __init__(
        self,
        plan: Plan,
        sink: Sink,
        sandbox: Sandbox | None = None,
        unplayed: Mapping[int, Sequence[range]] | None = None,
        block_seconds: float = BLOCK_SECONDS,
    ) -> None:
        """`unplayed` has the numbers of each event's deals that are left; by default, all."""
        super().__init__(plan.entrants, plan.limits, sandbox, sink)
        self._block_seconds = block_seconds
        self._queue = deque(
            (event, numbers)
            for event in plan.events
            for numbers in ([range(event.deals)] if unplayed is None else unplayed[event.id])
            if numbers
        )
        self._left = sum(len(numbers) for _, numbers in self._queue)

    def has_fresh_deals(self) -> bool:
        return bool(self._queue)

    def fresh_deals(self, offer: Offer) -> tuple[Event, list[Deal]] | None:
        if not self._queue:
            return None
        event, numbers = self._queue.popleft()
        deals = self._cut_block(event, numbers, offer)
        if rest := numbers[len(deals) :]:
            self._queue.appendleft((event, rest))
        self._left -= len(deals)
        return (event, deals) if deals else None

    def _cut_block(self, event: Event, numbers: range, offer: Offer) -> list[Deal]:
        deals: list[Deal] = []
        seated: set[int] = set()
        most, each, seconds = len(numbers), 0.0, 0.0
        # Blocks shrink towards the end, so that the workers finish together.
        share = self._left if offer.workers == 1 else self._left / (offer.workers + 1)
        for number in numbers:
            deal = event.deal(number)
            if not seated.issuperset(deal.seats):
                seated.update(deal.seats)
                programs = sum(self.entrants[id].is_program for id in seated)
                if self.must_wait(deal.seats, offer) or (deals and programs > _MAX_PROGRAMS):
                    break
                shortest = _SHORTEST_WITH_PROGRAMS if programs else _SHORTEST_SECONDS
                most = min(most, self.most_deals(event, deal))
                each = max(each, self.pace.seconds(event.id, deal))
            seconds += each
            too_long = seconds > self._block_seconds or (len(deals) >= share and seconds > shortest)
            # A few deals left over would cost as many batches as a whole block.
            too_long = too_long and len(numbers) - len(deals) > len(deals) // 3
            if deals and (too_long or len(deals) >= most):
                break
            deals.append(deal)
        return deals
