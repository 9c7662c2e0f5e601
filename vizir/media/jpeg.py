"""JPEG: decoding at reduced size, and getting past damage."""

from PIL import ImageFile

from vizir.media.pillow_limit import allowing_pixels
from vizir.media.sources import INCOMPLETE, Encoded

_LONGEST_SIDE = 2**16 - 1
_START_OF_SCAN = 0xDA
_END_OF_IMAGE = b"\xff\xd9"
_LOSSLESS_FRAMES = (0xC3, 0xC7, 0xCB, 0xCF)


class Jpeg(Encoded):
    scales: tuple[int, ...] = (8, 4, 2, 1)

    def allocated_pixels(self, scale: int) -> int:
        # A picture in several scans is held whole, as coefficients, however small the result.
        return super().allocated_pixels(1 if self._several_scans else scale)

    def _open(self) -> ImageFile.ImageFile:
        with allowing_pixels(_LONGEST_SIDE**2):
            return super()._open()

    def _inspect(self, image: ImageFile.ImageFile) -> None:
        self._several_scans = "progressive" in image.info
        self.scales = tuple(scale for scale in self.scales if scale <= min(self.size))
        data, position = self._data, 2
        while 0 <= position < len(data) - 4:
            marker = data[position + 1]
            if data[position] != 0xFF or marker == 0:
                self.flag_damage("there are stray bytes in the header")
                position = data.find(b"\xff", position + 1)
            elif marker == _START_OF_SCAN:
                self._several_scans |= data[position + 4] < len(image.getbands())
                # An unfinished download may be padded to full length, and then decodes without complaint.
                if data.rfind(_END_OF_IMAGE, position) < 0:
                    self.flag_damage(INCOMPLETE)
                break
            elif marker == 0xFF or 0xD0 <= marker <= 0xD9:  # padding, or a marker without a length
                position += 1 if marker == 0xFF else 2
            else:
                if marker in _LOSSLESS_FRAMES:  # libjpeg cannot scale these
                    self.scales = (1,)
                position += 2 + int.from_bytes(data[position + 2 : position + 4])

    def _prepare(self, image: ImageFile.ImageFile, scale: int) -> None:
        if scale > 1:
            image.draft(None, (self.size[0] // scale, self.size[1] // scale))

    def _salvage(self, scale: int) -> ImageFile.ImageFile:
        # Given an end marker, libjpeg shows the scans that it has, and grey where it has none.
        whole, self._data = self._data, self._data + _END_OF_IMAGE
        image, self._data = super()._salvage(scale), whole
        return image
