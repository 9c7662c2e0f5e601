"""The option that names ground truth."""

from typing import Annotated

import typer

TruthOption = Annotated[
    str | None,
    typer.Option(
        "--truth",
        metavar="folders|tags|FILE",
        help="What counts as relevant: the same folder (the default), a shared tag, or a CSV or qrels file.",
    ),
]
