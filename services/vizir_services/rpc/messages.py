"""Converts between the library's typed values and protobuf messages that have the same field names.

| Python | Protobuf |
|---|---|
| struct | message |
| `None`, or a field's default | unset; so a default other than zero needs an `optional` field |
| list, tuple of any length | repeated, or a message whose only field is repeated |
| tuple of fixed length | message, by position |
| dict | map; or repeated two-field messages, which keep its order; or a JSON string |
| union | message with a oneof, whose messages are named like the structs |
| `Literal` | enum: "not-applicable" is `OUTCOME_NOT_APPLICABLE`, and 0 is unset |
| `str` | string, or bytes for a file name |
| `datetime` | ISO 8601 string |

A field that only one side has is an error, so the two cannot drift apart.
"""

import json
import os
import re
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import msgspec
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from msgspec import inspect

from vizir.errors import InvalidArgumentError
from vizir.serial import from_builtins, from_json


def to_message[Wire: Message](value: object, message_type: type[Wire]) -> Wire:
    try:
        return message_type(**to_fields(value, message_type))
    except (ValueError, TypeError, OverflowError) as error:  # Such as a number that needs more than 64 bits.
        raise InvalidArgumentError(f"Cannot send this {message_type.__name__}: {error}") from error


def to_fields(value: object, message_type: type[Message]) -> dict[str, Any]:
    """What a message's constructor takes for a nested message. It is quicker than `to_message`."""
    kind: Any = type(value)
    fields: dict[str, Any] = _root_codec(kind, message_type.DESCRIPTOR).encode(value)
    return fields


def from_message[Value](message: Message, kind: type[Value]) -> Value:
    """Checks the value as it would check JSON."""
    key: Any = kind
    return from_builtins(_root_codec(key, message.DESCRIPTOR).decode(message), kind)


class _Codec(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


def _same(value: Any) -> Any:
    return value


_PLAIN = _Codec(_same, _same)


@cache
def _root_codec(kind: Any, message: Any) -> _Codec:
    return _Builder().message(inspect.type_info(kind), message)


class _Builder:
    def __init__(self) -> None:
        self._structs: dict[tuple[type, str], _Codec] = {}

    def message(self, kind: Any, message: Any) -> _Codec:
        if isinstance(kind, inspect.StructType):
            return self._structs.get((kind.cls, message.full_name)) or self._struct(kind, message)
        if isinstance(kind, inspect.UnionType):
            return self._union(kind, message)
        if isinstance(kind, inspect.TupleType):
            return self._tuple(kind.item_types, message)
        only = self._tuple([kind], message)
        return _Codec(lambda value: only.encode([value]), lambda wire: only.decode(wire)[0])

    def _field(self, kind: Any, field: Any) -> _Codec:
        kind = _unwrapped(kind)
        if not field.is_repeated:
            return self._single(kind, field)
        if not isinstance(kind, inspect.DictType):
            item = self._single(_unwrapped(kind.item_type), field)
            if item is _PLAIN:
                return _Codec(_same, list)
            return _Codec(
                lambda value: list(map(item.encode, value)), lambda wire: list(map(item.decode, wire))
            )
        if field.message_type.GetOptions().map_entry:
            member = self._field(kind.value_type, field.message_type.fields_by_name["value"])
            if member is _PLAIN:
                return _Codec(_same, dict)
            return _Codec(
                lambda value: {key: member.encode(each) for key, each in value.items()},
                lambda wire: {key: member.decode(each) for key, each in wire.items()},
            )
        pair = self._tuple([kind.key_type, kind.value_type], field.message_type)
        return _Codec(
            lambda value: list(map(pair.encode, value.items())), lambda wire: dict(map(pair.decode, wire))
        )

    def _single(self, kind: Any, field: Any) -> _Codec:
        if field.message_type:
            return self.message(kind, field.message_type)
        if field.enum_type:
            return _enum(field.enum_type)
        if isinstance(kind, inspect.StrType) and field.type == FieldDescriptor.TYPE_BYTES:
            return _Codec(os.fsencode, os.fsdecode)
        if isinstance(kind, inspect.DateTimeType):
            return _Codec(lambda moment: moment.isoformat(), _same)
        if isinstance(kind, inspect.DictType):
            return _Codec(json.dumps, lambda text: from_json(text, dict))
        return _PLAIN

    def _struct(self, kind: Any, message: Any) -> _Codec:
        if unmatched := {field.name for field in kind.fields} ^ set(message.fields_by_name):
            raise TypeError(f"{kind.cls.__name__} and {message.full_name} differ in {sorted(unmatched)}")
        encoders: list[tuple[str, Any]] = []
        decoders: dict[Any, tuple[str, Any]] = {}
        # Protobuf does not send zeros and empty lists, so fields without a default start from those.
        blank = {kind.tag_field: kind.tag} if kind.tag_field else {}

        def encode(value: Any) -> dict[str, Any]:
            return {
                name: member if convert is _same else convert(member)
                for name, convert in encoders
                if (member := getattr(value, name)) is not None
            }

        def decode(wire: Message) -> dict[str, Any]:
            members = dict(blank)
            for field, member in wire.ListFields():
                name, convert = decoders[field.number]
                members[name] = convert(member)
            return members

        codec = self._structs[kind.cls, message.full_name] = _Codec(encode, decode)
        for member in kind.fields:
            field = message.fields_by_name[member.name]
            own = self._field(member.type, field)
            encoders.append((member.name, own.encode))
            decoders[field.number] = member.name, own.decode
            if field.has_presence or (field.enum_type and not field.is_repeated):
                continue
            if member.required:
                is_dict = isinstance(_unwrapped(member.type), inspect.DictType)
                blank[member.name] = (
                    ({} if is_dict else []) if field.is_repeated else own.decode(field.default_value)
                )
            elif not field.is_repeated and member.default is not msgspec.NODEFAULT and member.default:
                raise TypeError(f"{field.full_name} must be optional, since its default is not zero")
        return codec

    def _tuple(self, kinds: Any, message: Any) -> _Codec:
        members = [
            (field, self._field(kind, field)) for kind, field in zip(kinds, message.fields, strict=True)
        ]

        def encode(value: Any) -> dict[str, Any]:
            pairs = zip(members, value, strict=True)
            return {
                field.name: codec.encode(member) for (field, codec), member in pairs if member is not None
            }

        def decode(wire: Message) -> list[Any]:
            return [
                None
                if field.has_presence and not wire.HasField(field.name)
                else codec.decode(getattr(wire, field.name))
                for field, codec in members
            ]

        return _Codec(encode, decode)

    def _union(self, kind: Any, message: Any) -> _Codec:
        by_class: dict[type, tuple[str, _Codec]] = {}
        for choice in kind.types:
            cls = getattr(choice, "cls", bool if isinstance(choice, inspect.BoolType) else int)
            [field] = [field for field in message.fields if _class_name(field) == cls.__name__]
            by_class[cls] = field.name, self._single(choice, field)
        by_name = dict(by_class.values())

        def encode(value: Any) -> dict[str, Any]:
            name, codec = by_class[type(value)]
            return {name: codec.encode(value)}

        def decode(wire: Message) -> Any:
            if (name := wire.WhichOneof(message.oneofs[0].name)) is None:
                raise InvalidArgumentError(f"A {message.name} needs one of: {', '.join(by_name)}.")
            return by_name[name].decode(getattr(wire, name))

        return _Codec(encode, decode)


def _unwrapped(kind: Any) -> Any:
    """Without `None` and annotations."""
    if isinstance(kind, inspect.UnionType) and kind.includes_none:
        choices = tuple(choice for choice in kind.types if not isinstance(choice, inspect.NoneType))
        kind = choices[0] if len(choices) == 1 else inspect.UnionType(choices)
    return kind.type if isinstance(kind, inspect.Metadata) else kind


def _class_name(field: Any) -> str:
    return str(field.message_type.name if field.message_type else type(field.default_value).__name__)


def _enum(enum: Any) -> _Codec:
    prefix = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", enum.name).upper() + "_"
    words = {value.number: value.name.removeprefix(prefix).lower().replace("_", "-") for value in enum.values}
    numbers = {word: number for number, word in words.items()}
    return _Codec(numbers.__getitem__, lambda number: words.get(number, number))
