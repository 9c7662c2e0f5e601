"""The command line. A command imports what it needs when it runs, so that `--help` answers at once."""

import os


def main() -> None:
    # Nothing here multiplies large matrices, and OpenBLAS's idle threads would spin on every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from vizir_gateway.cli.app import run

    run()
