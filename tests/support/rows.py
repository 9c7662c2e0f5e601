"""Seeded rows of descriptions, and a plain ranking of them to compare the engine with."""

import numpy as np

import vizir
from vizir.descriptors.catalogue import find_descriptor
from vizir.measures.catalogue import bind_measure


def random_columns(names, count, seed=0, clusters=12):
    """Rows that lie in clusters, so that a scan has some to drop early."""
    random = np.random.default_rng(seed)
    cluster = random.integers(clusters, size=count)
    columns = {}
    for name in names:
        descriptor = find_descriptor(name)
        low, high = descriptor.value_range
        centres = random.uniform(low, high, (clusters, descriptor.length))
        rows = (centres[cluster] + random.normal(0, (high - low) / 12, (count, descriptor.length))).clip(
            low, high
        )
        columns[name] = (rows if descriptor.dtype is np.float32 else rows.round()).astype(descriptor.dtype)
    return columns


def fill(library, names, count, seed=0):
    """Adds items named "0", "1" and so on, and returns their columns."""
    columns = random_columns(names, count, seed)
    library.add_descriptions([str(row) for row in range(count)], columns)
    return columns


def example(columns, row):
    return vizir.Example(values={name: column[row].tolist() for name, column in columns.items()})


def scaled_distances(name, values, column, measure=None):
    bound = bind_measure(find_descriptor(name), measure)
    raw = bound.distances(np.asarray(values, column.dtype), column).astype(float)
    return raw / (raw + bound.typical)
