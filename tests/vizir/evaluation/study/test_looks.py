from io import BytesIO

from PIL import Image

from tests.support.pictures import pixels
from vizir.evaluation.study.looks import Looks


def jpeg(rgb, width=256, quality=90):
    Image.fromarray(rgb).resize((width, width * 2 // 3)).save(stream := BytesIO(), "JPEG", quality=quality)
    return stream.getvalue()


def test_a_smaller_copy_is_known_and_a_small_change_is_new():
    rgb, looks = pixels(1), Looks()
    marked = rgb.copy()
    marked[:6, :6] ^= 128

    assert looks.add(jpeg(rgb))
    assert not looks.add(jpeg(rgb, 192, 75))
    assert looks.add(jpeg(marked))
    assert not looks.add(b"no picture")
