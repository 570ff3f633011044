"""Matches broken into pairs of sides, which are what the fit explains."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from arena_tournaments.model.results import Floats, Ints, Results


@dataclass(frozen=True)
class Pairs:
    """An entry for each pair of sides in each match, in order of deal."""

    members: sparse.csr_array
    """A row per distinct side, with each bot's share of it. Row `i` is bot `i` alone; teams follow."""
    deal: Ints
    first: Ints
    second: Ints
    outcome: Floats
    """1 if the first side did better, 1/2 for a tie, 0 if it did worse."""
    side_count: Ints
    """The number of sides in the pair's match."""

    @property
    def weight(self) -> Floats:
        return 2.0 / self.side_count

    def total(self, values: Floats) -> sparse.csr_array:
        """`values`, one per pair, summed into a matrix of first side by second side."""
        sides = self.members.shape[0]
        return sparse.csr_array((values.astype(float, copy=False), (self.first, self.second)), shape=(sides, sides))


def pairs_of(results: Results, drop_ties: bool) -> Pairs:
    """The pairs of sides that met. A bot against its own copy says nothing, and is left out."""
    side_ids, members = _sides(results)
    deals = np.unique(results.deal, return_inverse=True)[1].astype(np.int32)
    counts = (side_ids >= 0).sum(axis=1)
    parts = []
    for count in np.unique(counts):
        matches = np.flatnonzero(counts == count)
        matches = matches[np.argsort(deals[matches], kind="stable")]
        present = side_ids[matches] >= 0
        ids, ranks = (column[matches][present].reshape(len(matches), count) for column in (side_ids, results.ranks))
        left, right = np.triu_indices(count, 1)
        first, second = ids[:, left], ids[:, right]
        halves = (ranks[:, left] < ranks[:, right]).astype(np.int8) + (ranks[:, left] <= ranks[:, right])
        keep = (first != second) & ((halves != 1) | (not drop_ties))
        deal = np.repeat(deals[matches], keep.sum(axis=1))
        parts.append((deal, first[keep], second[keep], halves[keep], np.full(len(deal), count, np.int16)))
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    if len(parts) > 1:
        order = np.argsort(columns[0], kind="stable")
        columns = [column[order] for column in columns]
    return Pairs(members, columns[0], columns[1], columns[2], columns[3] * np.float32(0.5), columns[4])


def groups_of(results: Results) -> Ints:
    """A label per bot, equal for bots that a chain of shared tables connects."""
    seated = results.bots >= 0
    host = np.repeat(results.bots.max(axis=1), seated.sum(axis=1))
    size = len(results.names)
    met = sparse.csr_array((np.ones(len(host), bool), (host, results.bots[seated])), shape=(size, size))
    return np.asarray(connected_components(met, directed=False)[1])


def _sides(results: Results) -> tuple[Ints, sparse.csr_array]:
    """Each side's row of `Pairs.members`, at its first seat (-1 at other seats), and that matrix."""
    bots, size = results.bots, len(results.names)
    alone = sparse.eye_array(size, format="csr")
    sides = np.where(bots >= 0, results.sides, -1)
    ordered = np.sort(sides, axis=1)
    if not ((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any():
        return bots, alone

    ids = np.full(bots.shape, -1, np.int32)
    rows = [alone]
    for seat in range(bots.shape[1]):
        together = sides == sides[:, [seat]]
        opens = np.flatnonzero((bots[:, seat] >= 0) & (together.argmax(axis=1) == seat))
        teams = np.sort(np.where(together[opens], bots[opens], -1), axis=1)
        # Numbering the teams one column at a time is far quicker than `np.unique(axis=0)`.
        team_ids = np.zeros(len(teams), np.int64)
        examples = team_ids[:0]
        for column in teams.T:
            _, examples, team_ids = np.unique(team_ids * (size + 1) + column, return_index=True, return_inverse=True)
        ids[opens, seat] = sum(block.shape[0] for block in rows) + team_ids
        team, place = np.nonzero(teams[examples] >= 0)
        shares = 1.0 / np.bincount(team)[team]
        rows.append(sparse.csr_array((shares, (team, teams[examples][team, place])), shape=(len(examples), size)))
    return ids, sparse.vstack(rows, format="csr")
