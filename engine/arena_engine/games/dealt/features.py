"""What the search's network reads of Dealt: how near each seat is to losing, and the hand that a move leaves."""

from typing import Final, cast, final

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine.cards import inserted, zeros
from arena_engine.features import Features, neighbours
from arena_engine.games.dealt.burdens import BURDENS, COMBINATIONS
from arena_engine.games.dealt.moves import (
    BY_KIND,
    CARD_CODES,
    CARDS_PLAYED,
    DEEDS,
    DRAW,
    DRAW_CARD,
    INSERT,
    JOKER,
    POSITIONS,
    RUN2,
    RUN3,
    SOLO,
    STOP,
    STOP_CARD,
    TAKE,
    VALUES,
)
from arena_engine.games.dealt.rules import COPIES, Dealt
from arena_engine.state import BY_SEAT, State

HIGH: Final = 10  # A single card from this value on often beats another.


def _strength(deed: i64) -> i64:
    """A combination's place among all of them, from 1; 0 for none."""
    return max((deed // BY_KIND - 1) * VALUES + deed % BY_KIND, i64(0))


@final
class DealtFeatures(Features):
    game: Dealt

    def __init__(self) -> None:
        super().__init__("dealt")
        # For the first so many cards of a hand: their least burden, and the last turn's cards in that way to play them.
        self.least = zeros(POSITIONS + 2)
        self.last_turn = zeros(POSITIONS + 2)
        # Of the seats that have yet to play to this trick: how many, and how many of them have no reserve.
        self.to_come: i64 = 0
        self.cornered: i64 = 0

    def describe_position(self, state: State) -> None:
        game = self.game = cast(Dealt, state)
        self.flag(game.inserting)
        self.flag(game.to_move == game.leader)
        self.count(game.to_draw)
        self.count(_strength(game.to_beat))
        self.count(game.to_beat // BY_KIND)
        waiting = zeros(game.players)
        self.to_come = self.cornered = 0
        seat = game.next_in_round(game.to_move, 1)
        while seat != game.leader and not game.inserting:
            waiting[seat] = 1
            self.to_come += 1
            self.cornered += i64(len(game.reserves[seat]) == 0)
            seat = game.next_in_round(seat, 1)
        self.count(self.to_come)
        self.flag(self.to_come == 0)
        self.count(self.cornered)
        self._describe_table()
        self._describe_seat(game.to_move)
        for seat in neighbours(game):
            self._describe_seat(seat)
            self.count(waiting[seat])
            self.count(game.in_round[seat])
            self.flag(game.to_beat > 0 and game.combinations[seat] == game.to_beat)
            self._describe_moves_made(seat)
        self._describe_hand(game.hands[game.to_move], game.reserves[game.to_move])

    def _describe_table(self) -> None:
        game = self.game
        unseen = COPIES[:]
        for card in game.played:
            unseen[card] -= 1
        for card in game.hands[game.to_move]:
            unseen[card] -= 1
        seats_in = most_cards = i64(0)
        fewest_reserves: i64 = 2
        for seat in range(game.players):
            for card in game.reserves[seat]:
                unseen[card] -= 1
            if seat != game.to_move and len(game.hands[seat]) > 0:
                seats_in += 1
                most_cards = max(most_cards, i64(len(game.hands[seat])))
                fewest_reserves = min(fewest_reserves, i64(len(game.reserves[seat])))
        self.count(seats_in)
        self.count(most_cards)
        self.count(fewest_reserves)
        for card in range(i64(VALUES - 1), i64(CARD_CODES)):
            self.count(unseen[card])

    def _describe_seat(self, seat: i64) -> None:
        game = self.game
        self.count(len(game.hands[seat]))
        self.count(min(len(game.hands[seat]), 3))
        self.count(len(game.reserves[seat]))
        self.flag(len(game.reserves[seat]) == 0 and len(game.hands[seat]) > 0)
        self.count(game.tokens[seat])
        self.flag(game.tokens[seat] == 0)

    def _describe_moves_made(self, seat: i64) -> None:
        """A seat that took a reserve card could seldom beat the combination before it."""
        before = failed_at = combined = i64(0)
        for entry in self.game.history:
            deed = entry % BY_SEAT
            kind = deed // BY_KIND
            if entry // BY_SEAT == seat:
                failed_at = _strength(before) if kind == TAKE else failed_at
                combined += i64(SOLO < kind < STOP)
            before = deed if kind < STOP else before
        self.count(failed_at)
        self.count(combined)
        self.count(len(self.game.known[seat]))

    def describe_move(self, move: i64) -> None:
        game = self.game
        deed, position = DEEDS[move // POSITIONS], move % POSITIONS
        kind = deed // BY_KIND
        hand, reserve = game.hands[game.to_move], game.reserves[game.to_move]
        strength = _strength(deed) * i64(kind < STOP)
        self.flag(kind == SOLO)
        self.flag(kind == STOP)
        self.flag(kind == DRAW)
        self.flag(kind == TAKE)
        self.count(CARDS_PLAYED[kind])
        self.count(strength)
        self.count(min(strength, i64(VALUES)))
        self.count(max(strength, _strength(game.to_beat)) * i64(kind != STOP) * self.cornered)
        if kind == TAKE:
            hand = inserted(hand, position, deed % BY_KIND)
            reserve = reserve[1:] if reserve[0] == deed % BY_KIND else reserve[:1]
        elif kind == INSERT:
            hand = inserted(hand, position, game.drawn)
        else:
            rest = zeros(len(hand) - CARDS_PLAYED[kind])
            for i in range(i64(len(rest))):
                rest[i] = hand[i + CARDS_PLAYED[kind] * i64(i >= position)]
            hand = rest
        self.flag(len(hand) == 0)
        self._describe_hand(hand, reserve)

    def _describe_hand(self, hand: vec[i64], reserve: vec[i64]) -> None:
        least, last_turn = self.least, self.last_turn
        strongest = one_apart = i64(0)
        for end in range(1, i64(len(hand)) + 1):
            together: i64 = 0
            for size in range(1, min(end, i64(3)) + 1):
                together = together * CARD_CODES + hand[end - size]
                burden = least[end - size] + i64(BURDENS[together])
                strongest = max(strongest, i64(COMBINATIONS[together]))
                if size == 1 or burden < least[end]:
                    least[end], last_turn[end] = burden, together
            if end > 2:
                one_apart += i64(COMBINATIONS[hand[end - 1] * CARD_CODES + hand[end - 3]]) // BY_KIND
        self.count(least[len(hand)])
        self.count(_strength(strongest))
        self.count(one_apart)
        self._describe_turns(len(hand))
        jokers = stops = draws = pairs = runs = i64(0)
        for card in hand:
            jokers += i64(card == JOKER)
            stops += i64(card == STOP_CARD)
            draws += i64(card == DRAW_CARD)
            for spare in reserve:
                kind = i64(COMBINATIONS[card * CARD_CODES + spare]) // BY_KIND
                pairs += i64(kind > RUN2)
                runs += i64(kind == RUN2)
        for copies in vec[i64]([jokers, stops, draws, pairs, runs]):
            self.count(copies)

    def _describe_turns(self, end: i64) -> None:
        """The turns in the way of least burden to play the hand."""
        kinds = zeros(STOP)
        turns = highs = highest = second = best = i64(0)
        lowest: i64 = JOKER
        while end > 0:
            deed = i64(COMBINATIONS[self.last_turn[end]])
            kind = deed // BY_KIND
            kinds[min(kind, i64(RUN3))] += 1
            turns += 1
            second, best = max(second, min(best, deed)), max(best, deed)
            if kind == SOLO:
                value = deed % BY_KIND
                lowest, highest, highs = min(lowest, value), max(highest, value), highs + i64(value >= HIGH)
            end -= max(CARDS_PLAYED[kind], i64(1))
        for kind in range(i64(SOLO), i64(RUN3 + 1)):
            self.count(kinds[kind])
        self.flag(turns == 1)
        self.count(min(turns, i64(3)))
        self.count(_strength(second))
        self.count(lowest)
        self.count(highest)
        self.count(highs)
