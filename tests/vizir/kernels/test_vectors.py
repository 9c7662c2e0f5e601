import numpy as np
import pytest

from vizir.plugin import kernel, stack_array, vector_at


@pytest.mark.parametrize("length", [3, 12, 80])
def test_float_operations_agree_with_numpy(length):
    @kernel
    def compute(a, b, out):
        x, y = vector_at(a, 1, length), vector_at(b, 0, length).astype(np.float32)
        mixed = (x > y).where((x - y).abs().sqrt(), 2 / (y + 1)).minimum(9) * x.maximum(y)
        mixed.store(out, 0)
        return mixed.sum(), mixed.max(), mixed.min(), mixed[2]

    random = np.random.default_rng(length)
    a = random.uniform(0, 255, length + 1).astype(np.float32)
    b = random.integers(0, 256, length, np.uint8)
    out = np.full(length + 1, -1, np.float32)
    x, y = a[1:], b.astype(np.float32)
    expected = np.minimum(np.where(x > y, np.sqrt(abs(x - y)), 2 / (y + 1)), 9) * np.maximum(x, y)

    assert compute(a, b, out) == pytest.approx((expected.sum(), expected.max(), expected.min(), expected[2]))
    assert out.tolist() == pytest.approx([*expected, -1])


@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
def test_integer_operations_agree_with_numpy(dtype):
    @kernel
    def compute(a, table):
        x = vector_at(a, 0, 70)
        looked_up = stack_array(70, np.float32)
        vector_at(table, 0, 8).take(x & 7).store(looked_up, 0)
        return x.sum(), ((x >> 2) | 1).max(), ((x <= 9) & (x >= 2)).sum(), looked_up[69]

    limits = np.iinfo(dtype)
    a = np.random.default_rng(0).integers(max(limits.min, -99), 256, 70, dtype)
    table = np.arange(10, 18, dtype=np.float32)

    assert compute(a, table) == (a.sum(), ((a >> 2) | 1).max(), ((a <= 9) & (a >= 2)).sum(), table[a[69] & 7])
