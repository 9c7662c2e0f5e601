"""Query by sketch in Chromium, on the page that `vizir serve` gives."""

import io
import json
from urllib.parse import unquote, urlsplit

import pytest
from PIL import Image, ImageDraw
from playwright.sync_api import expect

import vizir
from tests.support.browser import watched_page
from tests.support.gateway import serving
from tests.support.pictures import draw

pytestmark = pytest.mark.xdist_group("sketch")
expect.set_options(timeout=60_000)

SKY, GREEN, RED, BARE = [127, 176, 220, 255], [79, 138, 60, 255], [191, 46, 42, 255], [0, 0, 0, 0]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sketch")
    for seed in range(12):
        draw(folder / "photos" / f"{seed}.png", seed)
    for name, ground, paint, boxes in [
        ("meadow", "skyblue", "forestgreen", [(0, 100, 300, 200)]),
        ("upside-down", "forestgreen", "skyblue", [(0, 100, 300, 200)]),
        ("fence", "tan", "black", [(x, 0, x + 12, 200) for x in range(15, 300, 37)]),
        ("shelves", "tan", "black", [(0, y, 300, y + 12) for y in range(15, 200, 37)]),
    ]:
        picture = Image.new("RGB", (300, 200), ground)
        for box in boxes:
            ImageDraw.Draw(picture).rectangle(box, paint)
        picture.save(folder / "photos" / f"{name}.png")
    return folder


@pytest.fixture(scope="module")
def gateway(folder):
    with vizir.open(folder / "library") as library:
        library.index(folder / "photos")
    with serving(folder / "library") as gateway:
        yield gateway


class Pad:
    """Places are shares of the paper's width and height."""

    def __init__(self, page, gateway):
        with page.expect_response("**/api/status"):
            page.goto(gateway.url)
        page.get_by_role("button", name="Sketch").click()
        self.page, self.root = page, page.locator("vizir-sketch")
        self.canvas, self.status = self.root.get_by_role("application"), self.root.get_by_role("status")
        expect(self.canvas).to_have_css("touch-action", "none")

    def press(self, *names):
        for name in names:
            self.root.get_by_role("button", name=name, exact=True).click()

    def on_page(self, x, y):
        box = self.canvas.bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, start, end):
        self.page.mouse.move(*self.on_page(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_page(*end))
        self.page.mouse.up()

    def color(self, x, y):
        pixel = f"getImageData({x} * canvas.width, {y} * canvas.height, 1, 1)"
        return self.canvas.evaluate(f"canvas => [...canvas.getContext('2d').{pixel}.data]")

    def search(self):
        """The name of the best hit, and the examples."""
        with self.page.expect_response("**/api/search") as reply:
            self.press("Search by sketch")
        examples = json.loads(unquote(urlsplit(self.page.url).fragment))["examples"]
        return reply.value.json()["hits"][0]["path"].rpartition("/")[2], examples


@pytest.fixture
def pad(page, gateway):
    return Pad(page, gateway)


def test_two_strokes_of_colour_find_their_picture(pad, gateway):
    pad.drag((0.2, 0.2), (0.8, 0.2))
    pad.press("Green")
    pad.drag((0.2, 0.8), (0.8, 0.8))
    best, [example] = pad.search()
    assert (best, example["descriptors"]) == ("meadow.png", ["color-layout", "dominant-color"])
    sent = Image.open(io.BytesIO(gateway.http.get(f"/api/uploads/{example['upload']}/preview").content))
    assert sent.getpixel((0, 0))[:3] == pytest.approx(SKY[:3], abs=8)


def test_lines_find_their_picture_and_a_hidden_layer_sends_nothing(pad, page):
    pad.drag((0.2, 0.2), (0.8, 0.2))
    pad.press("Hide Colour 1", "Straight line")
    for step in range(8):
        pad.drag((0.06 + step / 8, 0.02), (0.06 + step / 8, 0.98))
    best, [example] = pad.search()
    assert (best, example["descriptors"]) == ("fence.png", ["edge-histogram"])
    page.get_by_role("button", name="Sketch", exact=True).click()
    pad.press("Show Colour 1")
    assert [example["weight"] for example in pad.search()[1]] == [1, 0.25]


def test_layers_and_undo(pad):
    pad.press("Rectangle")
    pad.drag((0.1, 0.1), (0.9, 0.9))
    pad.press("Add a colour layer", "Red", "Ellipse")
    pad.drag((0.8, 0.8), (0.2, 0.2))
    assert (pad.color(0.5, 0.5), pad.color(0.22, 0.22)) == (RED, SKY)
    for presses, color in [
        (["Lower Colour 2"] * 2, SKY),
        (["Delete Colour 1"], RED),
        (["Undo"], SKY),
        (["Redo"], RED),
        (["Clear"], BARE),
        (["Undo"], RED),
    ]:
        pad.press(*presses)
        assert pad.color(0.5, 0.5) == color, presses
    pad.press("Eraser")
    pad.drag((0.5, 0.5), (0.5, 0.5))
    assert (pad.color(0.5, 0.5), pad.color(0.7, 0.5)) == (BARE, RED)


def test_a_line_holds_a_fill(pad):
    pad.press("Pen")
    pad.drag((0.01, 0.5), (1.02, 0.5))
    pad.drag((0.2, 0.5), (-0.01, 0.5))
    pad.press("Fill", "Green")
    pad.drag((0.5, 0.8), (0.5, 0.8))
    assert (pad.color(0.01, 0.99), pad.color(0.5, 0.3)) == (GREEN, BARE)


def test_by_keyboard(pad, page):
    pad.canvas.press("Enter")
    expect(pad.status).to_contain_text("Nothing to search for")
    for key in ["Space", *["ArrowRight"] * 8, "Space"]:
        page.keyboard.press(key)
    assert (pad.color(0.75, 0.5), pad.color(0.25, 0.5)) == (SKY, BARE)
    page.keyboard.press("Control+z")
    assert pad.color(0.75, 0.5) == BARE


def test_by_touch_on_a_narrow_screen(browser, gateway):
    with watched_page(browser, viewport={"width": 380, "height": 800}, has_touch=True) as page:
        pad = Pad(page, gateway)
        assert pad.root.evaluate("pad => pad.scrollWidth <= pad.clientWidth")
        page.touchscreen.tap(*pad.on_page(0.8, 0.8))
        assert (pad.color(0.8, 0.8), pad.color(0.5, 0.5)) == (SKY, BARE)


def test_a_tool_with_nothing_to_feed_says_so(page, folder):
    with vizir.open(folder / "colors") as library:
        library.index(folder / "photos", descriptors="color-layout")
    with serving(folder / "colors") as gateway:
        pad = Pad(page, gateway)
        pad.drag((0.2, 0.2), (0.8, 0.2))
        pad.press("Pen")
        expect(pad.status).to_have_text("Lines will not count: this library has no edge-histogram.")
        pad.drag((0.2, 0.5), (0.8, 0.5))
        assert [example["descriptors"] for example in pad.search()[1]] == [["color-layout"]]
        page.goto("about:blank")
