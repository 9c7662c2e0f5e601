"""Clips of photographs with transitions of known place and kind, and the scoring of detected boundaries."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np

from vizir.arrays import Array

Labels = dict[str, Any]

_SIZE = _WIDTH, _HEIGHT = 256, 144
_KINDS = ("cut", "cut", "dissolve", "wipe", "fade")
_TOLERANCE = 2


def write_labelled_clip(file: Path, photos: Sequence[Path], seed: int, transitions: int = 25) -> None:
    """Its labels go beside it, laid out as those of the real clips."""
    labels: Labels = {"cuts": [], "gradual": []}
    with av.open(file, "w") as container:
        stream = container.add_stream("libx264", 25, {"preset": "veryfast", "crf": "23", "threads": "1"})
        assert isinstance(stream, av.VideoStream)
        stream.codec_context.width, stream.codec_context.height = _SIZE
        for bgr in _film(photos, np.random.default_rng(seed), transitions, labels):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(bgr, format="bgr24")))
        container.mux(stream.encode())
    file.with_suffix(".json").write_text(json.dumps(labels))


def _film(
    photos: Sequence[Path], random: np.random.Generator, transitions: int, labels: Labels
) -> Iterator[Array]:
    kinds = [str(random.choice(_KINDS)) for _ in range(transitions)]
    overlaps = [0, *(0 if kind == "cut" else int(random.integers(8, 41)) for kind in kinds), 0]
    position = 0
    tail: list[Array] = []
    for n, photo in enumerate(random.choice(len(photos), transitions + 1, replace=False)):
        lead_in, lead_out = overlaps[n : n + 2]
        is_brief = not lead_in and not lead_out and random.random() < 0.4
        body = int(random.integers(3, 8) if is_brief else random.integers(20, 60))
        frames = _shot(photos[photo], lead_in + body + lead_out, random)
        if not is_brief:
            _disturb(frames, lead_in + body // 2, random)
        if lead_in:
            labels["gradual"].append({"start": position, "end": position + lead_in - 1, "kind": kinds[n - 1]})
            yield from _transition(kinds[n - 1], tail, frames, random)
        elif n:
            labels["cuts"].append(position)
        yield from frames[lead_in : lead_in + body]
        position, tail = position + lead_in + body, frames[lead_in + body :]


def _shot(photo: Path, count: int, random: np.random.Generator) -> list[Array]:
    """Still, or with a slow or fast pan and a zoom."""
    bgr = cv2.imread(photo)
    assert bgr is not None
    centre = np.array(bgr.shape[1::-1]) / 2
    speed = random.choice([0, 0.3, 1, 5], p=[0.25, 0.35, 0.3, 0.1])
    angle, zoom = random.uniform(0, 2 * np.pi), random.choice([0, 0.004, -0.004])
    frames = []
    for n in np.arange(count) - count / 2:
        scale = 1.3 * _WIDTH / bgr.shape[1] * np.exp(zoom * n)
        x, y = np.array(_SIZE) / 2 - scale * centre + speed * n * np.array([np.cos(angle), np.sin(angle)])
        move = np.array([[scale, 0, x], [0, scale, y]])
        frames.append(cv2.warpAffine(bgr, move, _SIZE, borderMode=cv2.BORDER_REFLECT))
    return frames


def _disturb(frames: list[Array], at: int, random: np.random.Generator) -> None:
    """Perhaps a flash or a caption, neither of which is a boundary."""
    chance = random.random()
    if chance < 0.25:
        for n in range(at, at + int(random.integers(1, 4))):
            frames[n] = cv2.convertScaleAbs(
                frames[n], alpha=random.uniform(1.2, 2), beta=random.uniform(30, 110)
            )
    elif chance < 0.5:
        colour = random.integers(0, 160, 3)
        for frame in frames[at:]:
            frame[_HEIGHT * 3 // 4 :] = colour
            cv2.putText(
                frame, "Evening news", (10, _HEIGHT - 10), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2
            )


def _transition(
    kind: str, old: list[Array], new: list[Array], random: np.random.Generator
) -> Iterator[Array]:
    y, x = np.mgrid[-1 : 1 : _HEIGHT * 1j, -1 : 1 : _WIDTH * 1j]
    order = (x, -x, y, -y, x + y, np.hypot(x, y), np.abs(x))[random.integers(7)]
    order = (order - order.min()) / np.ptp(order)
    for n, (before, after) in enumerate(zip(old, new, strict=False)):
        share = (n + 1) / (len(old) + 1)
        if kind == "wipe":
            yield np.where((order < share)[..., None], after, before)
        elif kind == "fade":
            yield cv2.addWeighted(before, max(0, 1 - 2 * share), after, max(0, 2 * share - 1), 0)
        else:
            yield cv2.addWeighted(before, 1 - share, after, share, 0)


def score(detected: dict[int, str], labels: Labels) -> Counter[str]:
    """Counts, after matching the detections (frame: kind) to the labels one to one, cuts first."""
    left, counts = dict(detected), Counter(detected=len(detected))
    truths = [("cut", cut, cut, "cut") for cut in labels["cuts"]]
    truths += [("gradual", label["start"], label["end"], label["kind"]) for label in labels["gradual"]]
    for group, start, end, kind in truths:
        counts[group] += 1
        if near := [frame for frame in left if start - _TOLERANCE <= frame <= end + _TOLERANCE]:
            counts[f"{group} found"] += 1
            counts["named"] += left.pop(min(near, key=lambda frame: abs(2 * frame - start - end))) == kind
    counts["false"] = len(left)
    return counts


def f1(counts: Counter[str]) -> float:
    found = counts["cut found"] + counts["gradual found"]
    return 2 * found / (counts["detected"] + counts["cut"] + counts["gradual"])
