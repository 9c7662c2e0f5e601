"""Turns whatever a call gives, errors included, into plain values that can be compared exactly."""

import numpy as np
import pytest
from msgspec import Struct
from msgspec.structs import asdict

import vizir

SERVED = [pytest.param(door, marks=pytest.mark.xdist_group(door)) for door in ("grpc", "mesh")]
DOORS = [*SERVED, "embedded"]


def plain(value):
    if isinstance(value, vizir.Hits):
        return {"hits": plain(list(value)), "notes": value.notes, "condition": value.condition}
    if isinstance(value, vizir.Description):
        return value.descriptor, plain(value.values), value.payload
    if isinstance(value, Struct):
        fields = {name: plain(field) for name, field in asdict(value).items() if name != "location"}
        return type(value).__name__, fields
    if isinstance(value, np.ndarray):
        return value.dtype.name, value.tolist()
    if isinstance(value, dict):
        return [(key, plain(member)) for key, member in value.items()]
    if isinstance(value, list | tuple):
        return type(value)(map(plain, value))
    return value


class Pair:
    """Makes each call to an embedded library and to the door under test, and demands the same outcome."""

    def __init__(self, reference, door):
        self.reference, self.door = reference, door

    def same(self, call):
        expected, found = call(self.reference), call(self.door)
        assert plain(found) == plain(expected), f"{plain(found)!r:.2000}\nis not\n{plain(expected)!r:.2000}"
        return found

    def same_error(self, call):
        errors = []
        for library in (self.reference, self.door):
            try:
                call(library)
            except vizir.VizirError as error:
                errors.append((type(error), str(error)))
        assert len(errors) == 2, errors
        assert errors[1] == errors[0], errors
        return errors[1][0]

    def __getattr__(self, method):
        return lambda *arguments, **options: self.same(
            lambda library: getattr(library, method)(*arguments, **options)
        )
