"""Descriptions on the wire. Only the server needs the descriptor's plugin."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from vizir.arrays import Array
from vizir.descriptors.catalogue import DESCRIPTORS, ROW_TYPES
from vizir.descriptors.contract import Description, Descriptor
from vizir.descriptors.stored import installed_form, stored_form
from vizir.errors import InvalidArgumentError
from vizir.library.arguments import column_from
from vizir.parameters import parse
from vizir.search.rows import Rows
from vizir.store.records import StoredDescriptor
from vizir_services.library.limits import check_size
from vizir_services.rpc.paging import PAGE_BYTES
from vizir_services.v1 import library_pb2 as pb

_DTYPES = {np.dtype(kind).name: np.dtype(kind).newbyteorder("<") for kind in ROW_TYPES}


def description_batches(names: list[bytes], descriptions: Mapping[str, Any]) -> list[pb.DescriptionBatch]:
    columns = {spelling: _column(spelling, rows, len(names)) for spelling, rows in descriptions.items()}
    check_size(sum(map(len, names)) + sum(column.nbytes for column in columns.values()))
    return list(_batches(names, columns))


def _batches(names: list[bytes], columns: Mapping[str, Array]) -> Iterator[pb.DescriptionBatch]:
    width = max(map(len, names), default=0) + 4 + sum(c.shape[1] * c.itemsize for c in columns.values())
    step = max(PAGE_BYTES // width, 1)
    for start in range(0, len(names) or 1, step):
        part = slice(start, start + step)
        rows = [_packed(name, column[part]) for name, column in columns.items()]
        yield pb.DescriptionBatch(names=names[part], columns=rows)


def _packed(name: str, rows: Array) -> pb.DescriptionRows:
    return pb.DescriptionRows(name=name, length=rows.shape[1], packed=rows.tobytes(), dtype=rows.dtype.name)


def row_pages(columns: Mapping[str, Rows]) -> Iterator[pb.RowsPage]:
    for name, (values, present) in columns.items():
        step = max(PAGE_BYTES // (values.shape[1] * values.itemsize + 1), 1)
        for start in range(0, len(values) or 1, step):
            part = slice(start, start + step)
            yield pb.RowsPage(rows=_packed(name, values[part]), present=present[part].tolist())


def rows_from(pages: Iterable[pb.RowsPage]) -> dict[str, Rows]:
    parts: dict[str, list[Rows]] = {}
    for page in pages:
        values = np.frombuffer(page.rows.packed, _DTYPES[page.rows.dtype]).reshape(-1, page.rows.length)
        parts.setdefault(page.rows.name, []).append(Rows(values, np.array(page.present[:], bool)))
    return {name: Rows(*map(np.concatenate, zip(*own, strict=True))) for name, own in parts.items()}


def _column(spelling: str, rows: Any, count: int) -> Array:
    if parse(spelling)[0] in DESCRIPTORS.entry_points:
        return column_from(spelling, rows, count)[1]
    try:
        column = np.asarray(rows)
        if column.ndim == 2 and len(column) == count and column.dtype.kind in "buif":
            return column.astype(_DTYPES.get(column.dtype.name, _DTYPES["float32"]), copy=False)
    except ValueError:
        pass  # Ragged.
    raise InvalidArgumentError(f"Give one row of numbers of {spelling} for each name, all equally long.")


def columns_from(batches: Iterable[pb.DescriptionBatch]) -> tuple[list[bytes], dict[str, Array]]:
    names: list[bytes] = []
    parts: dict[str, list[Array]] = {}
    for batch in batches:
        names += batch.names[:]
        for rows in batch.columns:
            parts.setdefault(rows.name, []).append(_array(rows, len(batch.names)))
    if any(len({part.shape[1] for part in column}) > 1 for column in parts.values()):
        raise InvalidArgumentError("A descriptor's rows have the same length on every page.")
    return names, {name: np.concatenate(column) for name, column in parts.items()}


def _array(rows: pb.DescriptionRows, count: int) -> Array:
    try:
        flat = np.frombuffer(rows.packed, _DTYPES[rows.dtype]) if rows.packed else np.float32(rows.values[:])  # type: ignore[arg-type]
        return flat.reshape(count, rows.length)
    except KeyError, ValueError:
        raise InvalidArgumentError(
            f"A page with {count} names needs {count} rows of {rows.name:.80}, each of `length` numbers, "
            f"in `values` or packed as one of {', '.join(_DTYPES)}."
        ) from None


def description_message(description: Description) -> pb.ItemDescription:
    stored = stored_form(description.descriptor)
    return pb.ItemDescription(
        spelling=stored.spelling,
        label=description.descriptor.label,
        identity=stored.identity,
        dtype=stored.dtype,
        values=description.values.tolist(),
        payload=description.payload,
    )


def description_from(message: pb.ItemDescription) -> Description:
    name, dtype = parse(message.spelling)[0], _DTYPES[message.dtype]
    stored = StoredDescriptor(message.identity, name, message.spelling, dtype.name, len(message.values))  # type: ignore[arg-type]
    descriptor = installed_form(stored) or _stand_in(stored, message.label)
    return Description(descriptor, np.array(message.values[:], dtype), message.payload)


@cache
def _stand_in(stored: StoredDescriptor, label: str) -> Descriptor:
    """For a plugin that only the server has. It names the rows, so that they can serve as an example."""
    name, parameters = parse(stored.spelling)
    layout = {"length": stored.length, "dtype": np.dtype(stored.dtype).type}
    kind = type(
        "ServerDescriptor", (Descriptor,), {"name": name, "label": label, "parameters": parameters} | layout
    )
    descriptor: Descriptor = kind()
    return descriptor
