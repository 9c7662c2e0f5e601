"""Every general measure on a million Edge Histograms, against the faster of SciPy and NumPy."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

import vizir
from benchmarks.support.formulas import SCIPY_NAMES, formula, scipy_options
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import Work, cpu_seconds, milliseconds
from vizir.measures.calibration import normalised
from vizir.measures.catalogue import MEASURES

_DESCRIPTOR = "edge-histogram"
_PEER_SHARE = 10  # The peers get a tenth of the rows, and their time is multiplied.


def measure(options: Options) -> Iterator[Row]:
    queries, real = real_descriptions()
    query = queries[0][_DESCRIPTOR]
    example = vizir.Example(values={_DESCRIPTOR: query.values.tolist()})
    rows = blends(real, max(options.items // _PEER_SHARE, 1000), np.random.default_rng(0))[_DESCRIPTOR]
    # Each peer is given normalised rows in the type that suits it, and picks no top 20.
    x, y = normalised(query.descriptor, query.values), normalised(query.descriptor, rows)
    x32, y32, covariance = x.astype(np.float32), y.astype(np.float32), np.cov(y.T)
    with vizir.open(large_library(blends, real, options.items)) as library:
        for name, (entry, *_) in MEASURES.entry_points.items():
            if not entry.module.startswith("vizir.measures."):
                continue
            contenders: dict[str, Work] = {
                "ours": partial(library.search, example, 20, descriptors=[_DESCRIPTOR], measure=name),
                "NumPy": partial(formula(name, y32, covariance), x32, y32),
            }
            if name in SCIPY_NAMES:
                contenders["SciPy"] = partial(
                    cdist, x[None], y, SCIPY_NAMES[name], **scipy_options(name, covariance)
                )
            seconds = cpu_seconds(contenders, rounds=3)
            ours = seconds.pop("ours")
            peer = min(seconds, key=seconds.__getitem__)
            theirs = seconds[peer] * options.items / len(rows)
            detail = f"{milliseconds(ours)}; {peer} {milliseconds(theirs)}, scaled from {len(rows):,} rows"
            yield Row(f"{name}, {options.items:,} rows", theirs / ours, "× faster", ("≥", 5), detail)
