"""Settings for the processes that VizIR owns. A program that imports the library is left alone."""

import atexit
import gc


def spare_the_collector() -> None:
    """Numba's import makes many lasting objects, and looking through them takes a third of a short run."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
