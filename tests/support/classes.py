"""Rows that fall into classes, each class a folder."""

import numpy as np

EDGES, COLORS, GRADIENTS = "edge-histogram", "color-structure", "gradient-histogram"
_SHAPES = {EDGES: (80, 7), COLORS: (64, 255), GRADIENTS: (128, 255)}


def add_classes(library, noises, classes=24, size=5, seed=0):
    """`noises` say by descriptor how far the items scatter around their class. Returns the names."""
    random, columns = np.random.default_rng(seed), {}
    for descriptor, noise in noises.items():
        length, high = _SHAPES[descriptor]
        rows = np.repeat(random.uniform(0, 1, (classes, length)), size, axis=0)
        rows += random.normal(0, noise, rows.shape)
        columns[descriptor] = (rows.clip(0, 1) * high).round().astype(int)
    names = [f"class-{row // size}/{row}" for row in range(classes * size)]
    library.add_descriptions(names, columns)
    return names
