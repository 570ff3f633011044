"""The engine's views to and from their messages.

A game needs no code here. Its message is the field of `Turn.view` that is named after it, and has the same
fields as its view class.
"""

from functools import cache

from arena_engine import View
from arena_engine.games import find_game
from arena_protocol.layouts import layout
from arena_protocol.v1.play_pb2 import Turn


class ViewCodec:
    """Converts the views of one game."""

    def __init__(self, game_id: str) -> None:
        self.turn_field = game_id.replace("-", "_")
        message = type(getattr(Turn(), self.turn_field))
        self._view_type = find_game(game_id).view_type
        self._names = self._view_type.field_names()
        self._layout = layout(message, *self._names)

    def encode(self, view: View) -> bytes:
        return self._layout.pack_attributes(view, self._names)

    def decode(self, message: bytes) -> View:
        view = self._view_type()
        self._layout.unpack_attributes(message, view, self._names)
        return view


view_codec = cache(ViewCodec)
