"""Every door gives the same advice."""

from msgspec.structs import replace
from PIL import Image

import vizir
from tests.support.rows import random_columns
from vizir.evaluation.advice.predictor import r_k

DESCRIPTORS = ["edge-histogram", "color-layout", "gradient-histogram"]


def advice_of(library, **options):
    return replace(library.advise(**options), id="", created=None)


def test_advice_on_a_sample_is_alike_and_can_be_saved(fresh_pair):
    with fresh_pair() as both:
        assert both.same_error(advice_of) is vizir.InvalidArgumentError
        both.add_descriptions([str(row) for row in range(1100)], random_columns(DESCRIPTORS, 1100))
        advice = both.same(lambda library: advice_of(library, k=20, seed=3, save_as="advised"))
        assert (advice.items, advice.sampled, len(advice.ratings)) == (1100, 1000, 3)
        assert both.schemes()["advised"] == advice.scheme
        alone = both.same(lambda library: r_k(library, advice.ratings[0].descriptor, k=20, seed=3))
        assert alone == advice.ratings[0].r_k


def test_warnings_about_the_pictures_are_alike(fresh_pair, photos):
    for file in photos.iterdir():
        with Image.open(file) as picture:
            picture.convert("L").save(file)
    with fresh_pair() as both:
        for library in (both.reference, both.door):
            library.index(photos)
        assert both.same(advice_of).warnings[0].about == "monochrome"
