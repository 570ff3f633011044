"""Putting cards on the page, and games to test with."""

import gzip
import hashlib
import itertools
import json
from pathlib import Path

from librt.vecs import vec
from mypy_extensions import i64

from arena_engine import ArenaError, playout
from arena_engine.cards import from_lists
from arena_engine.chance import Shuffler
from arena_engine.games import GAMES
from arena_engine.records import to_record

REFERENCE_GAMES = Path(__file__).parents[1] / "engine" / "reference"

# Values to try beside each option's default. The small decks run out in every way that a deck can.
OTHER_VALUES = {
    "target": [45],
    "tokens": [3],
    "rounds": [1, 5],
    "deck": [{"0d": 4, "1+": 3, "hand": 2, "arrow": 1}, {"5++": 6, "4d": 5, "limit": 2, "hand": 3, "arrow": 2, "+": 1}],
}


def every_setup():
    """Every game at every size, with every allowed mix of options."""
    for game in GAMES.values():
        values = [
            [option.default, *([True] if option.default is False else OTHER_VALUES[option.name])]
            for option in game.options
        ]
        for players, chosen in itertools.product(game.seats, itertools.product(*values)):
            try:
                yield game.setup(
                    players, {option.name: value for option, value in zip(game.options, chosen, strict=True)}
                )
            except ArenaError:
                assert game.id == "null-and-void"


def setup_name(setup):
    options = (f"{key}={sum(value.values()) if key == 'deck' else value}" for key, value in setup.options.items())
    return "-".join([setup.game.id, str(setup.players), *options])


def random_record(setup, seed):
    state = setup.new_game(seed)
    moves = playout(state, seed)
    return to_record(setup, state.shuffles(), moves)


def reference_games(game_id):
    """Games from a separate referee, each as {"covers", "record", "expected"}."""
    with gzip.open(REFERENCE_GAMES / f"{game_id}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def fingerprint():
    """A digest of deals, playouts, views, samples and sentences in every setup."""
    digest = hashlib.sha256()
    for seed, setup in enumerate(every_setup(), 2**127):
        state = setup.new_game(seed)
        for move in playout(state.clone(), seed)[:45]:
            digest.update(repr(state.narrate(move)).encode())
            state.apply(move)
        view = state.view(0)
        sample = view.sample(seed)
        facts = view.fields(), str(view), sample.position(), playout(sample, 1), sample.shuffles(), sample.ranks()
        digest.update(repr(facts).encode())
    return digest.hexdigest()


class _Topped(Shuffler):
    def __init__(self, tops):
        super().__init__(0)
        self.tops = tops

    def shuffle(self, cards, number):
        top = self.tops[number] if number < len(self.tops) else []
        rest = list(cards)
        for card in top:
            if card is not None:
                rest.remove(card)
        return vec[i64]([rest.pop(0) if card is None else card for card in top] + rest)


def stacked(game_id, *shuffles, players=3, **options):
    """A game whose shuffles start with the cards named. A `.`, and the rest, are the other cards from the lowest up."""
    game = GAMES[game_id]
    tops = [[None if name == "." else game.parse_card(name) for name in top.split()] for top in shuffles]
    return game.setup(players, options).start(_Topped(tops))


def blocks(size, *hands):
    """Hands for `stacked`, each filled up to `size` cards."""
    return " ".join(hand + " ." * (size - len(hand.split())) for hand in hands)


def hold(state, *hands, field="hands"):
    """Skips to the end of a round: the seats hold just these cards."""
    notation = state.notation()
    setattr(state, field, from_lists([[notation.parse_card(name) for name in hand.split()] for hand in hands]))
    state.give_turn(state.seat())
    return state


def play(state, *moves):
    for move in moves:
        state.apply(state.notation().parse_move(move))
    return state


def legal(state):
    return {state.move_name(move) for move in state.legal_moves()}


def named(state, cards):
    return state.notation().name_cards(cards)


def printed(view):
    """What `print(view)` says of each field."""
    return dict(line.split(maxsplit=1) for line in str(view).splitlines())
