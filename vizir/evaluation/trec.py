"""Writes an evaluation's rankings as a TREC run, and its ground truth as the matching qrels."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import numpy as np

from vizir.arrays import Array
from vizir.columns.block import id_list
from vizir.errors import InvalidArgumentError
from vizir.evaluation.census import Census
from vizir.evaluation.quality.records import Evaluation, Method
from vizir.evaluation.truth.naming import common_folder
from vizir.evaluation.truth.records import Truth
from vizir.evaluation.truth.resolving import relevance_of
from vizir.files import naming_failure, replacing
from vizir.paths import AnyPath, resolved, shown
from vizir.search.query import Example
from vizir.search.where import Where
lazy from vizir.library.interface import Library

MOST_LINES = 50_000_000
_RANKS_A_BATCH = 2**18
_QUERIES_A_BATCH = 128


def files_of_run(file: AnyPath) -> tuple[Path, Path]:
    """The run and its qrels. Call it before long work, so that a slip costs nothing."""
    run = Path(resolved(file))
    if run.is_dir() or not run.parent.is_dir():
        reason = "it is a folder" if run.is_dir() else "there is no such folder"
        raise InvalidArgumentError(f"Cannot write {shown(file)}: {reason}.")
    # `--run photo.jpg` is an easy slip, and must not cost the photo.
    if run.exists() and not (run.is_file() and _is_a_run_or_empty(run)):
        raise InvalidArgumentError(f"{shown(file)} exists and is not a run. Choose another name.")
    qrels = run.with_name(f"{run.name}.qrels")
    if qrels.exists() and not run.exists():  # It is then somebody's own work.
        raise InvalidArgumentError(f"The run would replace {shown(file)}.qrels. Choose another name.")
    return run, qrels


def _is_a_run_or_empty(file: Path) -> bool:
    with suppress(OSError), file.open("rb") as stream:
        line = stream.readline(2**16)
        return not line or line.split()[1:2] == [b"Q0"]
    return False


def write_run(
    library: Library, evaluation: Evaluation, truth: Truth, method: Method, file: AnyPath, depth: int | None
) -> tuple[Path, Path]:
    files, options = files_of_run(file), evaluation.options
    relevance = relevance_of(census := Census(library, options.where), truth)
    queries = relevance.sample(options.sample, options.seed)
    if (len(relevance.ids), len(queries)) != (evaluation.items, evaluation.queries):
        raise InvalidArgumentError(
            "The items or their labels have changed since this evaluation. Evaluate again."
        )
    length = min(depth or len(relevance.ids), len(relevance.ids) - 1)
    if (lines := len(queries) * length + int(relevance.counts(queries).sum())) > MOST_LINES:
        raise InvalidArgumentError(
            f"The run and its qrels would have {lines:,} lines, and the limit is {MOST_LINES:,}. "
            "Evaluate a smaller sample of queries."
        )
    ids = id_list(relevance.ids)
    names = dict(zip(ids, _names(census, ids), strict=True))
    # TREC tools sort by score and break ties by name. Scores that count down keep the order as it is.
    tag = quote(str(method), safe=":,=()")
    endings = [f" {rank + 1} {length - rank} {tag}\n" for rank in range(length)]
    rankings = _rankings(library, ids, queries, method, options.where, length)
    with naming_failure(file), replacing(files[0]) as run, replacing(files[1]) as qrels:
        for row, ranking in zip(queries.tolist(), rankings, strict=True):
            own = ids[row]
            hits = [names[id] for id in ranking if id != own and id in names]
            query, rows = names[own], np.flatnonzero(relevance.relevant(np.array([row]))).tolist()
            run.write(
                "".join([f"{query} Q0 {hit}{end}" for hit, end in zip(hits, endings, strict=False)]).encode()
            )
            qrels.write("".join([f"{query} 0 {names[ids[other]]} 1\n" for other in rows]).encode())
    return files


def _rankings(
    library: Library, ids: list[str], queries: Array, method: Method, where: Where, length: int
) -> Iterator[list[str]]:
    k = length + 1 if length + 1 < len(ids) else None
    size = min(max(_RANKS_A_BATCH // length, 1), _QUERIES_A_BATCH)
    for first in range(0, len(queries), size):
        rows = queries[first : first + size].tolist()
        asked = [method.query([Example(item=ids[row])], where, k) for row in rows]
        yield from (ranking for ranking, _ in library.rank_batch(asked))


def _names(census: Census, ids: list[str]) -> list[str]:
    """The first path below the common folder, without white space. Shots share theirs, and keep the id."""
    paths: dict[int, str] = {}
    for rows, found in census.paths():
        for row, path in zip(rows.tolist(), found, strict=True):
            paths.setdefault(row, path)
    start, uses = len(common_folder(paths.values())), Counter(paths.values())
    short = {row: path[start:] for row, path in paths.items() if uses[path] == 1}
    return [quote(os.fsencode(short.get(row) or id)) for row, id in enumerate(ids)]
