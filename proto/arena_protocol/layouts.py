"""Layouts for the engine's fast packer, read from the .proto files so that no field number is written twice."""

from typing import Any

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from arena_engine import packing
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
    """Packs and unpacks those fields of `message`, in that order."""
    fields: list[Any] = [message.DESCRIPTOR.fields_by_name[name] for name in names]
    return packing.Layout([(field.number, _kind(field)) for field in fields])


def _kind(field: FieldDescriptor) -> int:
    if not field.is_repeated:
        return _SINGLE[field.type]
    return packing.INT_LISTS if field.message_type is Cards.DESCRIPTOR else _REPEATED[field.type]
