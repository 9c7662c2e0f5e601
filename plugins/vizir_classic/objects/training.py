"""Learns the codebook from drawn pictures: `python -m vizir_classic.objects.training`.

Another codebook gives other rows, so raise the descriptor's version with it.
"""

import numpy as np

from vizir.plugin import Array
from vizir_classic.objects.codebook import AXES, BITS, FILE, WORDS, Codebook, nearest_words
from vizir_classic.objects.features import local_features
from vizir_classic.objects.training_pictures import training_picture

_PICTURES = 200
_ROUNDS = 25
_SIGNATURE_AXES = 64
_SIGNATURE_WHITENING = 0.25


def learn_codebook(pictures: int = _PICTURES, seed: int = 0) -> Codebook:
    random = np.random.default_rng(seed)
    roots = np.concatenate([local_features(training_picture(seed + n)).roots for n in range(pictures)])
    words = _cluster(roots, random)
    nearest = nearest_words(roots, words)
    axes = np.stack([_main_axes(roots[nearest == word], AXES, 0.5) for word in range(WORDS)])
    # Planes at right angles to one another repeat the least.
    turn = np.linalg.qr(random.normal(size=(BITS, _SIGNATURE_AXES)))[0]
    planes = _as_bytes(turn @ _main_axes(roots, _SIGNATURE_AXES, _SIGNATURE_WHITENING), 127)
    thresholds = np.median(roots @ planes.T, axis=0).astype(np.int32)
    return Codebook(
        words.astype(np.uint8), np.stack([_as_bytes(own, 15) for own in axes]), planes, thresholds
    )


def _cluster(roots: Array, random: np.random.Generator) -> Array:
    """k-means in whole numbers."""
    words = random.choice(roots, WORDS, replace=False)
    for _ in range(_ROUNDS):
        nearest = nearest_words(roots, words)
        for word in np.unique(nearest):
            words[word] = np.rint(roots[nearest == word].mean(axis=0))
    return words


def _main_axes(roots: Array, count: int, whitening: float) -> Array:
    variances, axes = np.linalg.eigh(np.cov(roots.T))
    return np.asarray((axes[:, -count:] / (variances[-count:] + 1) ** whitening).T)


def _as_bytes(values: Array, largest: int) -> Array:
    return np.asarray(np.rint(values * largest / np.abs(values).max()), np.int8)


if __name__ == "__main__":
    np.savez_compressed(FILE, **learn_codebook()._asdict())
