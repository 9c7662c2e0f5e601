"""Runs descriptors on pictures, and holds what they return to their contract."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import DESCRIPTORS, find_descriptor
from vizir.descriptors.contract import Description, Descriptor, Extracted
from vizir.errors import InvalidArgumentError, PluginError, VizirError
from vizir.media.picture import Frame, Picture

LARGEST_PAYLOAD = 2**20


class Subject:
    """One picture being described. A descriptor that others build on runs once."""

    def __init__(self, picture_at: Callable[[int], Picture]) -> None:
        self._picture_at = picture_at
        self._described: dict[Descriptor, Description] = {}

    def describe(self, descriptor: Descriptor) -> Description:
        if descriptor not in self._described:
            if type(descriptor).extract is Descriptor.extract and descriptor.batch_size > 1:
                describe_batch(descriptor, [self])
            else:
                extracted = run_method(descriptor, descriptor.extract, *self._inputs(descriptor))
                self._described[descriptor] = _description(descriptor, extracted)
        return self._described[descriptor]

    def _inputs(self, descriptor: Descriptor) -> list[Any]:
        required = [self.describe(find_descriptor(spelling)) for spelling in descriptor.requires]
        return [self._picture_at(descriptor.working_size), *required]


def needs_preparing(descriptor: Descriptor) -> bool:
    return any(type(part).prepare is not Descriptor.prepare for part in _with_parts([descriptor]))


def prepare_all(descriptors: Iterable[Descriptor]) -> None:
    for descriptor in _with_parts(descriptors):
        run_method(descriptor, descriptor.prepare)


def load_all(descriptors: Iterable[Descriptor]) -> None:
    for descriptor in _with_parts(descriptors):
        run_method(descriptor, descriptor.load)


def pinned(descriptor: Descriptor, is_trusted: bool) -> Descriptor:
    fixed = run_method(descriptor, descriptor.pinned, is_trusted)
    # Through the catalogue, which checks it and that a library can read its spelling back.
    return descriptor if fixed == descriptor else DESCRIPTORS.create(fixed.name, fixed.parameters)


def working_sizes(descriptors: Iterable[Descriptor]) -> set[int]:
    """Of the pictures that these and all that they require are given."""
    return {
        size
        for descriptor in descriptors
        for size in (descriptor.working_size, *working_sizes(map(find_descriptor, descriptor.requires)))
    }


def _with_parts(descriptors: Iterable[Descriptor]) -> Iterator[Descriptor]:
    for descriptor in descriptors:
        yield from _with_parts([*descriptor.wraps, *map(find_descriptor, descriptor.requires)])
        yield descriptor


def describe_batch(descriptor: Descriptor, subjects: Sequence[Subject]) -> None:
    """Describe all subjects in one call. Each then has the result ready."""
    inputs = zip(*(subject._inputs(descriptor) for subject in subjects), strict=True)
    rows = run_method(descriptor, lambda: list(descriptor.extract_batch(*inputs)))
    if len(rows) != len(subjects):
        raise PluginError(f"{descriptor.name} returned {len(rows)} rows for {len(subjects)} pictures.")
    for subject, extracted in zip(subjects, rows, strict=True):
        subject._described[descriptor] = _description(descriptor, extracted)


def describe_picture(descriptor: Descriptor, picture: Picture) -> Description:
    """The descriptor and all that it requires, on these very pixels."""
    return Subject(lambda _: picture).describe(descriptor)


def describe_text(descriptor: Descriptor, text: str) -> Description:
    return _description(descriptor, run_method(descriptor, descriptor.extract_text, text))


def describes_text(descriptor: Descriptor) -> bool:
    return type(descriptor).extract_text is not Descriptor.extract_text


def describe_shot(descriptor: Descriptor, frames: Sequence[Frame]) -> Description:
    extracted = run_method(descriptor, descriptor.extract_shot, frames)
    if extracted is None:
        return describe_picture(descriptor, frames[len(frames) // 2].picture)
    return _description(descriptor, extracted)


def describes_groups(descriptor: Descriptor) -> bool:
    """Whether it looks at more than the middle frame of a shot."""
    is_own = type(descriptor).extract_shot is not Descriptor.extract_shot
    return is_own and all(map(describes_groups, descriptor.wraps))


def checked_rows(descriptor: Descriptor, given: object) -> Array:
    """`given` as rows of this descriptor, without changing any value."""
    try:
        rows = np.asarray(given)
    except ValueError:
        raise InvalidArgumentError(f"Rows of {descriptor.label} must all be equally long.") from None
    if rows.ndim != 2 or rows.shape[1] != descriptor.length or rows.dtype.kind not in "buif":
        raise InvalidArgumentError(
            f"Rows of {descriptor.label} hold {descriptor.length} numbers each; "
            f"these have shape {rows.shape} and type {rows.dtype}."
        )
    low, high = _bounds(descriptor)
    if rows.size and not (low <= rows.min() and rows.max() <= high):
        raise InvalidArgumentError(
            f"Values of {descriptor.label} lie between {descriptor.value_range[0]} and "
            f"{descriptor.value_range[1]}; these run from {rows.min()} to {rows.max()}."
        )
    converted = np.ascontiguousarray(rows, descriptor.dtype)
    if rows.dtype.kind == "f" and converted.dtype.kind != "f" and (converted != rows).any():
        raise InvalidArgumentError(f"Values of {descriptor.label} are whole numbers; these are not.")
    return converted


@cache
def _bounds(descriptor: Descriptor) -> tuple[float, float]:
    low, high = descriptor.value_range
    rounding = 1e-5 * (high - low) if descriptor.dtype is np.float32 else 0
    return low - rounding, high + rounding


def run_method(descriptor: Descriptor, method: Callable[..., Any], *arguments: object) -> Any:
    try:
        return method(*arguments)
    except VizirError:
        raise
    except Exception as error:
        raise PluginError(f"{descriptor.name} raised {type(error).__name__}: {error}") from error


def _description(descriptor: Descriptor, extracted: Extracted) -> Description:
    has_payload = isinstance(extracted, tuple) and len(extracted) == 2 and isinstance(extracted[1], bytes)
    values, payload = extracted if has_payload else (extracted, b"")
    if len(payload) > LARGEST_PAYLOAD:
        raise PluginError(f"{descriptor.name} returned a payload of more than {LARGEST_PAYLOAD} bytes.")
    try:
        return Description(descriptor, checked_rows(descriptor, [values])[0], payload)
    except InvalidArgumentError as error:
        raise PluginError(f"{descriptor.name} returned a bad row. {error}") from None
