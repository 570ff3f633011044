"""Layouts for the engine's fast packer, read from the .proto files so that no field number is written twice."""

from functools import cache
from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from arena_engine import View
from arena_engine.fast import packing
from arena_engine.games import find_game
from arena_protocol.v1.play_pb2 import Turn
from arena_protocol.v1.views_pb2 import Cards

_SINGLE = {
    FieldDescriptor.TYPE_INT32: packing.INT,
    FieldDescriptor.TYPE_INT64: packing.INT,
    FieldDescriptor.TYPE_BOOL: packing.BOOL,
    FieldDescriptor.TYPE_STRING: packing.TEXT,
    FieldDescriptor.TYPE_MESSAGE: packing.MESSAGE,
}
_REPEATED = {FieldDescriptor.TYPE_INT32: packing.INTS, FieldDescriptor.TYPE_MESSAGE: packing.MESSAGES}


def layout(message: type[Message], *names: str) -> packing.Layout:
    """Packs and unpacks those fields of `message`, in that order. The last may be a oneof, which is only unpacked."""
    by_name, oneofs = message.DESCRIPTOR.fields_by_name, message.DESCRIPTOR.oneofs_by_name
    last, *alternatives = oneofs[names[-1]].fields if names[-1] in oneofs else [by_name[names[-1]]]
    fields: list[Any] = [*(by_name[name] for name in names[:-1]), last]
    return packing.Layout([(field.number, _kind(field)) for field in fields], [field.number for field in alternatives])


def _kind(field: FieldDescriptor) -> int:
    if not field.is_repeated:
        return _SINGLE[field.type]
    return packing.INT_LISTS if field.message_type is Cards.DESCRIPTOR else _REPEATED[field.type]


class ViewCodec:
    """One game's typed views to and from bytes.

    A game needs no code here: its message is the field of `Turn.view` that is named after it, with the same fields as
    its view class.
    """

    def __init__(self, game_id: str) -> None:
        self.turn_field = game_id.replace("-", "_")
        message = type(getattr(Turn(), self.turn_field))
        self._view_type = find_game(game_id).view_type
        self._names = self._view_type.field_names()
        self.layout = layout(message, *self._names)

    def encode(self, view: View) -> bytes:
        return self.layout.pack_attributes(view, self._names)

    def decode(self, message: bytes) -> View:
        view = self._view_type()
        self.layout.unpack_attributes(message, view, self._names)
        return view


view_codec = cache(ViewCodec)
