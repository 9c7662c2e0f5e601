"""The 2.5D panel in Chromium, on the page that `vizir serve` gives."""

import json
import random
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import vizir
from tests.support.browser import watched_page
from tests.support.gateway import serving
from tests.support.pictures import draw

pytestmark = pytest.mark.xdist_group("panel")
expect.set_options(timeout=60_000)

PICTURES = 50


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    folder = tmp_path_factory.mktemp("panel")
    for seed in range(PICTURES):
        draw(folder / "photos" / f"<b>{seed}.png", seed)
    with vizir.open(folder / "library") as library:
        library.index(folder / "photos")
    with serving(folder / "library") as gateway:
        gateway.examples = [{"item": gateway.json("/api/items")["items"][0]["id"], "role": "like"}]
        yield gateway


class Panel:
    def __init__(self, page, gateway):
        page.goto(f"{gateway.url}/#" + quote(json.dumps({"examples": gateway.examples, "view": "panel"})))
        self.page, self.gateway, self.root = page, gateway, page.locator("vizir-panel")
        self.canvas, self.status = self.root.locator("canvas"), self.root.get_by_role("status")
        self.field = self.root.get_by_role("textbox")
        expect(self.root).to_contain_text(f"{PICTURES - 1} of {PICTURES} hits in view")
        expect(self.canvas).to_have_css("touch-action", "none")

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def drawn(self, expression):
        frame = "await new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
        return self.root.evaluate(f"async panel => {{ {frame}; return {expression}; }}")

    def sprites(self):
        return self.drawn("panel.sprites.map(({ hit, bitmap, ...place }) => ({ id: hit.id, ...place }))")

    def on_page(self, x, y):
        box = self.canvas.bounding_box()
        return box["x"] + x, box["y"] + y

    def drag(self, start, end):
        self.page.mouse.move(*self.on_page(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.on_page(*end), steps=2)
        self.page.mouse.up()

    def surround(self, tool, sprites):
        """Drags between the places where the corners of these hits' bounding box are shown."""
        self.press(tool)
        across, depth = zip(*(sprite["point"] for sprite in sprites), strict=True)
        low, high = (min(across), min(depth)), (max(across), max(depth))
        corners = [[value - 1e-5 for value in low], [value + 1e-5 for value in high]]
        self.drag(*self.drawn(f"{corners}.map(point => panel.camera.project(point).slice(0, 2))"))
        return {s["id"] for s in self.sprites() if all(low[a] <= s["point"][a] <= high[a] for a in (0, 1))}

    def found(self):
        """What the library finds for the text. The panel must have counted the same."""
        request = {"examples": self.gateway.examples, "k": PICTURES, "condition": self.field.input_value()}
        ids = {hit["id"] for hit in self.gateway.json("/api/search", request)["hits"]}
        expect(self.status).to_contain_text(f"{len(ids)} of {PICTURES} hits inside")
        return ids


@pytest.fixture
def panel(page, gateway):
    return Panel(page, gateway)


@pytest.mark.parametrize("tilt", [0, 30, 60, 90])
def test_a_rectangle_finds_the_hits_shown_inside(panel, tilt):
    panel.root.get_by_label("Tilt").fill(str(tilt))
    panel.press("Zoom in")
    panel.drag((400, 200), (430, 215))
    shown = panel.sprites()
    inside = panel.surround("Include", random.Random(tilt).sample(shown, 4))
    found = panel.found()
    assert inside <= found
    assert len(found) <= len(inside) + 2 < PICTURES


def test_from_above_it_is_a_scatter_plot_and_tilted_the_near_are_in_front(panel):
    tilted = panel.sprites()
    assert [s["y"] for s in tilted] == sorted(s["y"] for s in tilted)
    panel.root.get_by_label("Tilt").fill("0")
    first, *others = panel.sprites()
    slopes = [(s["x"] - first["x"]) / (s["point"][0] - first["point"][0]) for s in others]
    assert slopes == pytest.approx([slopes[0]] * len(slopes))


def test_rectangles_outlast_a_change_of_axes_and_are_applied(panel, page):
    included = panel.surround("Include", panel.sprites()[10:40])
    before = panel.found()
    panel.root.get_by_label("Across").select_option("color-layout")
    excluded = panel.surround("Exclude", [s for s in panel.sprites() if s["id"] in included][:5])
    assert panel.found() <= before - excluded
    panel.root.get_by_role("button", name="Remove −").click()
    assert panel.found() == before

    panel.press("Apply condition")
    expect(page.locator("#count")).to_have_text(f"{len(before)} hits")
    page.reload()
    expect(panel.root.get_by_role("button", name="Remove +")).to_be_visible()
    panel.press("Clear")
    expect(page.locator("#count")).to_have_text(f"{PICTURES} hits")


def test_typed_conditions_select_what_the_library_selects(panel):
    chance, hits = random.Random(0), panel.drawn("panel.hits")

    def condition(depth):
        if depth:
            a, b = condition(depth - 1), condition(depth - 1)
            return chance.choice([f"{a} and {b}", f"({a} OR {b})", f"not({a}) or {b}", f"{a} and not {b}"])
        name, value = chance.choice(sorted(chance.choice(hits)["coordinates"].items()))
        sign = chance.choice(["<", "<=", ">", ">="])
        return chance.choice([f"{name}{sign}{value}", f"{value} {sign} {name}", f".0 <= {name} <= {value}"])

    counts = set()
    for _ in range(15):
        panel.field.fill(condition(chance.randrange(3)))
        counts.add(len(panel.found()))
    assert len(counts) > 5


def test_unreadable_text_is_explained_and_kept(panel):
    panel.field.fill("color-layout <= 20")
    expect(panel.status).to_have_text("Expected a distance from 0 to 1 at character 17.")
    panel.surround("Include", panel.sprites())
    expect(panel.field).to_have_value("color-layout <= 20")
    panel.field.fill("color-layout to '<b>x' < 0.5")
    expect(panel.status).to_contain_text("no distance for color-layout to '<b>x'")


def test_by_keyboard(panel, page):
    panel.canvas.focus()
    for key in [*["ArrowLeft", "ArrowDown"] * 4, "Space", *["ArrowRight", "ArrowUp"] * 10, "Space"]:
        page.keyboard.press(key)
    assert 0 < len(panel.found()) < PICTURES
    second = panel.drawn("panel.hits.filter(hit => panel.sprites.some(sprite => sprite.hit === hit))[1]")
    page.keyboard.type("jjn")
    assert panel.drawn("panel.marks")[second["id"]] == "unlike"
    expect(panel.root).to_contain_text(second["path"].rpartition("/")[2])
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(second["path"].rpartition("/")[2])


def test_by_touch_on_a_narrow_screen(browser, gateway):
    with watched_page(browser, viewport={"width": 380, "height": 800}, has_touch=True) as page:
        panel = Panel(page, gateway)
        assert panel.root.evaluate("panel => panel.scrollWidth <= panel.clientWidth")
        panel.canvas.scroll_into_view_if_needed()
        front = panel.sprites()[-1]
        page.touchscreen.tap(*panel.on_page(front["x"], front["top"] + front["height"] / 2))
        panel.press("Positive")
        assert panel.drawn("panel.marks")[front["id"]] == "like"

        panel.canvas.scroll_into_view_if_needed()
        span, screen = panel.drawn("panel.camera.span[0]"), page.context.new_cdp_session(page)
        x, y = panel.on_page(200, 150)
        for type, reach in ("touchStart", 30), ("touchMove", 60):
            fingers = [{"x": x - reach, "y": y}, {"x": x + reach, "y": y}]
            screen.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": fingers})
        assert panel.drawn("panel.camera.span[0]") == pytest.approx(span / 2, rel=0.02)
