import numpy as np

from vizir_mpeg7.fourier import oversampled_spectrum


def test_it_agrees_with_the_definition():
    patch = np.random.default_rng(4).integers(0, 256, (128, 128), np.uint8)
    waves = np.exp(-2j * np.pi / 384 * np.outer(np.arange(384), np.arange(128) - 64))
    real, imaginary = oversampled_spectrum(patch)
    np.testing.assert_allclose(real + 1j * imaginary, waves @ patch @ waves[:192].T, rtol=1e-5, atol=0.1)
