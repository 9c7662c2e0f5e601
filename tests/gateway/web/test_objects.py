"""Outlines in Chromium, on the page and on the contact sheet."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.gateway.web.test_page import button, cell
from tests.support.gateway import serving
from tests.support.scenes import ANGLED, save_scenes
from vizir_gateway.contact_sheet import contact_sheet

pytestmark = pytest.mark.xdist_group("page")

# The corners as drawn, as fractions of the picture as drawn.
CORNERS = """async (frame) => {
  const [image, polygon] = ["img", "polygon"].map((tag) => frame.querySelector(tag));
  await image.decode();
  const box = image.getBoundingClientRect();
  const scale = Math.min(box.width / image.naturalWidth, box.height / image.naturalHeight);
  return [...polygon.points].map((point) => point.matrixTransform(polygon.getScreenCTM())).map(({ x, y }) => [
    0.5 + (x - box.x - box.width / 2) / (scale * image.naturalWidth),
    0.5 + (y - box.y - box.height / 2) / (scale * image.naturalHeight)]);
}"""


def expect_outline(frame):
    expect(frame.locator(".outline")).to_be_visible()
    np.testing.assert_allclose(frame.evaluate(CORNERS), ANGLED, atol=0.015)


def test_choosing_object_outlines_the_match(page, library, tmp_path):
    library.index(save_scenes(tmp_path / "scenes"), ["color-layout", "object"])
    with serving(tmp_path / "library") as gateway:
        page.goto(gateway.url)
        cell(page, "0.png").locator(".picture").click()
        expect(page.locator("#count")).to_have_text("8 hits")
        button(page, "Options").click()
        page.locator("[name=scheme]").select_option("color")
        expect(page.locator("[name=rerank]")).not_to_be_checked()
        page.locator("[name=scheme]").select_option("object")
        expect(page.locator("[name=rerank]")).to_be_checked()
        button(page, "Apply").click()
        expect_outline(cell(page, "view.png"))
        expect(page.locator(".outline")).to_have_count(2)

        cell(page, "view.png").hover()
        button(cell(page, "view.png"), "Details").click()
        expect_outline(page.locator(".large-picture"))
        page.close()


def test_the_contact_sheet_outlines_the_match(page, library, tmp_path):
    library.index(folder := save_scenes(tmp_path / "scenes"), "object")
    query = library.query(folder / "0.png", descriptors="object", rerank=True)
    page.set_content(contact_sheet(library, query, library.run(query)))
    expect(page.locator(".outline")).to_have_count(2)
    expect_outline(page.locator("figure", has_text="view.png"))
