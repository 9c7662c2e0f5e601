"""Shot detection: its quality on labelled and on generated clips, and its speed beside PySceneDetect."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.support.datasets import UnavailableError, corel_photos, dataset
from benchmarks.support.table import Options, Row
from benchmarks.support.timing import cpu_seconds
from benchmarks.support.transitions import f1, score, write_labelled_clip
from vizir.video.shots import METHODS, shots

# The thresholds were set on the labelled clips, and on seeds 0 to 4 with the other half of the photographs.
_UNSEEN_SEEDS = range(100, 106)


def measure(_: Options) -> Iterator[Row]:
    clips = sorted(dataset("clips").glob("*.mp4"))
    for method in METHODS:
        counts, is_default = _counts(clips, method), method == "models"
        yield Row(
            f"Shots by {method}: F1, labelled clips",
            f1(counts),
            "",
            ("≥", 0.93) if is_default else None,
            _detail(counts),
        )
        if is_default:
            yield Row(
                "Gradual transitions found in them",
                counts["gradual found"],
                f"of {counts['gradual']}",
                ("≥", 9),
            )
    with TemporaryDirectory() as folder:
        generated = [Path(folder, f"{seed}.mp4") for seed in _UNSEEN_SEEDS]
        for file, seed in zip(generated, _UNSEEN_SEEDS, strict=True):
            write_labelled_clip(file, corel_photos()[1::2], seed)
        for method in METHODS:
            counts = _counts(generated, method)
            detail = f"{_detail(counts)}; {counts['named']} named rightly"
            yield Row(f"Shots by {method}: F1, generated clips", f1(counts), detail=detail)
    yield _speed(clips)


def _counts(clips: Sequence[Path], method: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for clip in clips:
        detected: dict[int, str] = {shot.start_frame: shot.transition for shot in shots(clip, method)[1:]}
        counts += score(detected, json.loads(clip.with_suffix(".json").read_text()))
    return counts


def _detail(counts: Counter[str]) -> str:
    return (
        f"{counts['cut found']} of {counts['cut']} cuts, "
        f"{counts['gradual found']} of {counts['gradual']} gradual, {counts['false']} false"
    )


def _speed(clips: Sequence[Path]) -> Row:
    if not find_spec("scenedetect"):
        # Its opencv-python would overwrite the headless OpenCV.
        raise UnavailableError("PySceneDetect is absent: pip install --no-deps scenedetect tqdm")
    peer = import_module("scenedetect")
    seconds = cpu_seconds(
        {
            "ours": lambda: [shots(clip) for clip in clips],
            "peer": lambda: [peer.detect(str(clip), peer.AdaptiveDetector()) for clip in clips],
        },
        rounds=3,
    )
    frames = sum(json.loads(clip.with_suffix(".json").read_text())["frames"] for clip in clips)
    detail = (
        f"{frames / seconds['ours']:,.0f} frames a CPU second; "
        f"PySceneDetect {peer.__version__}, adaptive: {frames / seconds['peer']:,.0f}"
    )
    return Row(
        "Shot detection, decoding included",
        seconds["peer"] / seconds["ours"],
        "× PySceneDetect",
        ("≥", 1.5),
        detail,
    )
