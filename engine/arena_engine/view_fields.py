"""Where a game puts what one seat may know. Most often that makes a `View`, but training has no use for one."""

from typing import final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import as_list, as_lists, spread


class ViewFields:
    """Takes each field of a view, in the order in which the view's class declares them."""

    def number(self, name: str, value: i64) -> None:
        raise NotImplementedError

    def flag(self, name: str, value: bool) -> None:
        raise NotImplementedError

    def numbers(self, name: str, values: vec[i64]) -> None:
        raise NotImplementedError

    def lists(self, name: str, by_seat: vec[vec[i64]]) -> None:
        raise NotImplementedError

    def tallied(self, name: str, counts: vec[i64]) -> None:
        """A sorted list of cards, given as how many there are of each."""
        self.numbers(name, spread(counts))


@final
class ViewFiller(ViewFields):
    def __init__(self, view: object) -> None:
        self._view = view

    def number(self, name: str, value: i64) -> None:
        setattr(self._view, name, value)

    def flag(self, name: str, value: bool) -> None:
        setattr(self._view, name, value)

    def numbers(self, name: str, values: vec[i64]) -> None:
        setattr(self._view, name, as_list(values))

    def lists(self, name: str, by_seat: vec[vec[i64]]) -> None:
        setattr(self._view, name, as_lists(by_seat))
