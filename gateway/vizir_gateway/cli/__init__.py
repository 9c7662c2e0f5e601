"""The command line. Commands import lazily, so that `--help` answers at once."""

import os

from vizir.startup import spare_the_collector


def main() -> None:
    # Nothing here multiplies large matrices, and OpenBLAS's idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    spare_the_collector()

    try:
        from vizir_gateway.cli.app import run

        run()
    except KeyboardInterrupt:  # Before a command has started. Later ones end in the same way.
        raise SystemExit(130) from None
    except MemoryError:
        raise SystemExit("Error: There is not enough memory for this.") from None
