"""The oversampled Fourier transform of a square patch.

Transforming 16 columns at once, and never the zeros that pad them, is several times faster than `cv2.dft`.
"""

import numpy as np

from vizir.plugin import Array, Vector, kernel, stack_array, vector_at

SIDE = 128
OVERSAMPLING = 3
PERIOD = OVERSAMPLING * SIDE

_LANES = 16
_ENTRY = 2 * _LANES  # Real parts, then imaginary parts.
_SCRATCH = SIDE * _ENTRY
_ROOTS = np.exp(-2j * np.pi / PERIOD * np.arange(PERIOD)).astype(np.complex64)
_BITS_REVERSED = np.arange(SIDE).reshape([2] * 7).T.reshape(-1)


def oversampled_spectrum(patch: Array) -> Array:
    """Σ patch[y, x]·exp(−2πi·(a·(x − 64) + b·(y − 64)) / 384), for a patch of 128 × 128 real numbers.

    The result is `float32` of shape (2, 384, 192): the real and the imaginary part, by b and then a.
    """
    pixels = np.zeros((2, SIDE, SIDE), np.float32)
    pixels[0] = patch.T
    across = _transform(pixels, PERIOD // 2)
    return _transform(np.ascontiguousarray(across.transpose(0, 2, 1)), PERIOD)


def _transform(signals: Array, frequencies: int) -> Array:
    spectra = np.empty((2, frequencies, signals.shape[2]), np.float32)
    _transform_columns(signals.reshape(-1), signals.shape[2], spectra.reshape(-1))
    return spectra


@kernel
def _transform_columns(signals: Array, width: int, spectra: Array) -> None:
    """Frequencies 3j + phase are the plain transform of the signal, once that is shifted by `phase`."""
    scratch = stack_array(_SCRATCH, np.float32)
    frequencies = spectra.size // (2 * width)
    for left in range(0, width, _LANES):
        for phase in range(OVERSAMPLING):
            for y in range(SIDE):
                from_centre = y - SIDE // 2
                root = _ROOTS[phase * from_centre % PERIOD]
                real, imaginary = _product(signals, y * width + left, SIDE * width, root)
                at = _BITS_REVERSED[from_centre % SIDE] * _ENTRY
                real.store(scratch, at)
                imaginary.store(scratch, at + _LANES)
            _butterflies(scratch)
            for step in range(frequencies // OVERSAMPLING):
                at = (OVERSAMPLING * step + phase) * width + left
                vector_at(scratch, step * _ENTRY, _LANES).store(spectra, at)
                vector_at(scratch, step * _ENTRY + _LANES, _LANES).store(spectra, at + frequencies * width)


@kernel(inline=True)
def _butterflies(entries: Array) -> None:
    """The radix-2 transform, in place, of entries in bit-reversed order."""
    half = 1
    while half < SIDE:
        for offset in range(half):
            root = _ROOTS[offset * (PERIOD // 2 // half)]
            even = offset * _ENTRY
            while even < _SCRATCH:
                odd = even + half * _ENTRY
                real, imaginary = vector_at(entries, even, _LANES), vector_at(entries, even + _LANES, _LANES)
                turned_real, turned_imaginary = _product(entries, odd, _LANES, root)
                (real + turned_real).store(entries, even)
                (imaginary + turned_imaginary).store(entries, even + _LANES)
                (real - turned_real).store(entries, odd)
                (imaginary - turned_imaginary).store(entries, odd + _LANES)
                even += 2 * half * _ENTRY
        half *= 2


@kernel(inline=True)
def _product(numbers: Array, at: int, to_imaginary: int, root: complex) -> tuple[Vector, Vector]:
    real, imaginary = vector_at(numbers, at, _LANES), vector_at(numbers, at + to_imaginary, _LANES)
    return real * root.real - imaginary * root.imag, real * root.imag + imaginary * root.real
