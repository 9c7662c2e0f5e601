"""Holds an installed descriptor to its contract. Its code runs in other processes only."""

import statistics
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from vizir.descriptors.catalogue import DESCRIPTORS
from vizir.errors import InvalidArgumentError, PluginError
from vizir.indexing.worker_process import WorkerLostError, WorkerProcess
from vizir.kit import probes
from vizir.kit.findings import CheckReport, Finding, verdict
from vizir.kit.pictures import drawn_pictures, odd_pictures, sampled_pictures
from vizir.media.picture import Picture
from vizir.parameters import parse
from vizir.registry import unknown_name

_SLOW_SECONDS = 0.1


def check_plugin(spelling: str, photos: Path | None = None, timeout: float = 60) -> CheckReport:
    """`photos` takes the place of drawn pictures. `timeout` is for one picture or one measure."""
    if (name := parse(spelling)[0]) not in DESCRIPTORS.entry_points:
        raise InvalidArgumentError(unknown_name("descriptor", name, list(DESCRIPTORS.entry_points)))
    if not timeout > 0:
        raise InvalidArgumentError(f"The timeout must be above 0 seconds, not {timeout}.")
    with closing(_Bench(spelling, timeout)) as bench:
        findings = list(_findings(bench, photos))
    return CheckReport(spelling, all(finding.outcome != "failed" for finding in findings), findings)


class _Bench:
    """Runs probes in a worker, and starts another after that is lost or closed."""

    def __init__(self, spelling: str, timeout: float) -> None:
        self._spelling, self._timeout = spelling, timeout
        self._worker: WorkerProcess | None = None

    def run(self, probe: Callable[..., Any], *arguments: object) -> Any:
        self._worker = self._worker or WorkerProcess(idle_seconds=0)
        work = partial(probes.attempt, probe, self._spelling, arguments)
        try:
            result, problem = self._worker.run(work, [self._spelling], self._timeout)
        except WorkerLostError as error:
            self._worker = None
            raise PluginError(str(error)) from None
        if problem is not None:
            raise PluginError(problem)
        return result

    def extract(self, pictures: list[Picture]) -> list[probes.Extraction]:
        extractions = []
        for picture in pictures:
            try:
                extractions.append(self.run(probes.extract, picture.rgb, picture.mask))
            except PluginError as error:
                height, width = picture.rgb.shape[:2]
                raise PluginError(f"at {width} × {height}: {error}") from None
        return extractions

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


def _findings(bench: _Bench, photos: Path | None) -> Iterator[Finding]:
    check = "contract"
    try:
        side, measures = bench.run(probes.outline)
        yield Finding(check, "passed")
        check = "ordinary pictures"
        pictures = sampled_pictures(photos, side) if photos else drawn_pictures(side)
        ordinary = bench.extract(pictures)
    except PluginError as error:
        yield Finding(check, "failed", str(error))
        return
    rows = [one.row for one in ordinary if one.row is not None]
    if len(rows) < 2:
        yield Finding(check, "failed", f"it describes {len(rows)} of {len(pictures)}; try --photos")
        return
    if len(np.unique(rows, axis=0)) == 1:
        yield Finding(check, "warning", "all have the same row")
    else:
        yield _described(check, ordinary)

    odd: list[probes.Extraction] = []
    for kind, group in odd_pictures().items():
        try:
            extractions = bench.extract(group)
        except PluginError as error:
            yield Finding(f"odd input: {kind}", "failed", str(error))
            continue
        yield _described(f"odd input: {kind}", extractions)
        odd += extractions
        pictures += group

    first = ordinary + odd
    changed = any(one.changed_input for one in first)
    yield verdict("input unchanged", not changed, "it wrote to the picture or to a row that it requires")
    yield _repeated("deterministic", bench, pictures, first)
    bench.close()
    yield _repeated("deterministic in a second process", bench, pictures, first)

    seconds = statistics.median(one.seconds for one in ordinary)
    speed = f"{1000 * seconds:,.2f} ms of CPU a picture, with what it requires"
    yield Finding("extraction speed", "warning" if seconds > _SLOW_SECONDS else "info", speed)

    odd_rows = [one.row for one in odd if one.row is not None]
    for name in measures:
        try:
            findings = bench.run(probes.measure_findings, name, np.array(rows), odd_rows)
        except PluginError as error:
            findings = [Finding("runs", "failed", str(error))]
        for finding in findings:
            # Only the default must put an example first. Many published measures do not.
            if (finding.check, finding.outcome) == ("zero to itself", "failed") and name != measures[0]:
                finding = replace(finding, outcome="warning")
            yield replace(finding, check=f"{name}: {finding.check}")


def _described(check: str, extractions: list[probes.Extraction]) -> Finding:
    declined = sum(one.row is None for one in extractions)
    return Finding(check, "passed", f"not applicable to {declined} of {len(extractions)}" if declined else "")


def _repeated(check: str, bench: _Bench, pictures: list[Picture], first: list[probes.Extraction]) -> Finding:
    try:
        # Backwards, to catch a descriptor that remembers the picture before.
        again = bench.extract(pictures[::-1])[::-1]
    except PluginError as error:
        return Finding(check, "failed", str(error))
    differing = sum(a.content != b.content for a, b in zip(first, again, strict=True))
    return verdict(check, not differing, f"{differing} of {len(first)} pictures gave another result")
