import numpy as np

from vizir.media.picture import Picture
from vizir.media.still import open_still
from vizir.video.micons import DEPTH, Micon


def test_the_front_is_the_end_of_a_fade_from_black():
    micon = Micon()
    for grey in (0, 0, 30, 90, 150, 150, 250):
        micon.add(Picture(np.full((40, 60, 3), grey, np.uint8)))

    front = open_still(micon.jpeg()).at(None).rgb[DEPTH:, :-DEPTH]

    assert abs(np.median(front) - 150) < 3
