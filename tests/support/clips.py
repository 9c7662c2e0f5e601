"""Seeded clips with known transitions."""

from fractions import Fraction

import av
import cv2
import numpy as np

WIDTH, HEIGHT, RATE = 160, 120, 25


def scene(seed, width=2 * WIDTH, height=2 * HEIGHT):
    """A picture of coloured shapes, unlike that of any other seed."""
    random = np.random.default_rng(seed)
    tint = random.integers(40, 216, 3)

    def colour(*shape):
        return np.clip(tint + random.normal(0, 55, (*shape, 3)), 0, 255).astype(np.uint8)

    rgb = cv2.resize(colour(3, 4), (width, height), interpolation=cv2.INTER_CUBIC)
    for _ in range(40):
        x, y, side = (int(random.integers(most)) for most in (width, height, width // 10))
        if random.random() < 0.5:
            cv2.circle(rgb, (x, y), side + 3, colour().tolist(), -1, cv2.LINE_AA)
        else:
            cv2.rectangle(rgb, (x, y), (x + 2 * side + 3, y + side + 3), colour().tolist(), -1)
    return rgb


def shot(seed, frames=25, pan=0.5):
    """RGB frames that move over a scene by `pan` pixels each."""
    rgb = scene(seed)
    moves = (np.array([[1, 0, -40 - pan * n], [0, 1, -60]], float) for n in range(frames))
    return [cv2.warpAffine(rgb, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REFLECT) for move in moves]


def joined(first, second, transition="cut", frames=12):
    """Two shots in a row. A "dissolve", "wipe" or "fade" overlaps them by `frames`."""
    if transition == "cut":
        return first + second
    between = []
    for n, (old, new) in enumerate(zip(first[-frames:], second, strict=False)):
        share = (n + 1) / (frames + 1)
        if transition == "wipe":
            edge = round(share * old.shape[1])
            between.append(np.hstack([new[:, :edge], old[:, edge:]]))
        else:
            weights = {
                "dissolve": (1 - share, share),
                "fade": (max(0, 1 - 2.2 * share), max(0, 2.2 * share - 1.2)),
            }
            between.append(cv2.addWeighted(old, weights[transition][0], new, weights[transition][1], 0))
    return first[:-frames] + between + second[frames:]


def write_clip(path, frames, *, times=None, codec="libx264", format=None, options=None, prepare=None):
    """Encode RGB frames, at `RATE` or at the given `times`. `prepare(container, stream)` may set more."""
    with open(path, "wb") as file, av.open(file, "w", format, options) as container:
        stream = container.add_stream(codec, RATE)
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.pix_fmt = "yuv420p"
        if codec == "libx264":
            encoder.options = {"preset": "veryfast", "crf": "20", "g": "25", "threads": "1"}
        encoder.time_base = unit = Fraction(1, 1000 if times else RATE)
        if prepare:
            prepare(container, stream)
        for n, rgb in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), format="rgb24")
            frame.pts, frame.time_base = round(times[n] / unit) if times else n, unit
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_cuts(path, seeds=(1, 2, 3), frames=25, **options):
    """One shot of `frames` frames for each seed, with cuts between them."""
    return write_clip(path, [rgb for seed in seeds for rgb in shot(seed, frames)], **options)
