"""Speed and retrieval quality against their targets: `python -m benchmarks [NAME...]`."""

import os

# Read when NumPy is first imported. Idle BLAS threads spin, which would count as CPU time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Otherwise every new process would compile VizIR's sources again, as no installed copy does.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
