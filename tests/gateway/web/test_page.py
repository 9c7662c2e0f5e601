"""The page's flows in Chromium, against `vizir serve`."""

import io
import os
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import vizir
from tests.support.browser import watched_page
from tests.support.gateway import serving
from tests.support.mesh import Mesh
from tests.support.pictures import draw, pixels
from tests.support.processes import wait_until

pytestmark = pytest.mark.xdist_group("page")
expect.set_options(timeout=60_000)

ODD_FOLDER = os.fsdecode(b"odd\xfe & #1")
ODD_NAME = os.fsdecode(b"<img src=x>\xff\n.png")
TOTAL = 72


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for seed in range(TOTAL - 2):
        draw(folder / "photos" / f"{seed:02}.png", seed)
    draw(folder / ODD_FOLDER / ODD_NAME, 100)
    # Larger than its preview, and stored on its side. Upright, its top half is 03.png.
    upright = Image.fromarray(np.vstack([pixels(3), pixels(101)])).resize((1800, 2400), Image.NEAREST)
    exif = Image.Exif()
    exif[0x0112] = 6
    (folder / "large").mkdir()
    upright.rotate(90, expand=True).save(folder / "large" / "turned.jpg", exif=exif, quality=95)
    with vizir.open(folder / "library") as library:
        library.index([folder / "photos", folder / ODD_FOLDER, folder / "large"])
        library.add_to_collection([folder / "photos" / f"{seed:02}.png" for seed in range(8)], "first")
        library.tag([folder / "photos" / "00.png", folder / "photos" / "01.png"], "<b>pair</b>")
        with serving(folder / "library") as gateway:
            yield SimpleNamespace(
                url=f"{gateway.url}/", library=library, photo=lambda n: folder / "photos" / f"{n:02}.png"
            )


@pytest.fixture
def home(page, site):
    page.goto(site.url)
    expect(page.locator("#count")).to_have_text(f"{TOTAL} pictures")
    return page


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def cell(page, name):
    return page.locator(".cell").filter(has=page.get_by_text(name, exact=True))


def group(page, name):
    return page.get_by_role("group", name=f"{name} examples").locator(".example")


def expect_hits(page, hits):
    for rank, hit in enumerate(hits[:5]):
        shown = page.locator(f".cell[aria-posinset='{rank + 1}']")
        expect(shown.locator(".distance")).to_have_text(f"{hit.distance:.3f}")
        expect(shown.locator(".marks")).to_have_attribute("data-id", hit.id)


def search_from_collection(page, name="02.png"):
    page.get_by_role("link", name="first").click()
    expect(page.locator("#count")).to_have_text("8 pictures")
    cell(page, name).locator(".picture").click()
    expect(page.locator("#count")).to_have_text("8 hits")


def test_browsing_places_whose_names_stay_text(home):
    home.get_by_role("link", name="<b>pair</b>").click()
    expect(home.locator("#title")).to_have_text("<b>pair</b>")
    expect(home.locator(".name")).to_have_count(2)
    home.get_by_role("link", name=r"odd\xfe & #1").click()
    expect(home.locator(".name")).to_have_text([r"<img src=x>\xff\x0a.png"])
    home.reload()
    button(home, "Details").click()
    expect(home.get_by_role("dialog")).to_contain_text(r"odd\xfe & #1/<img src=x>\xff\x0a.png")


def test_a_click_searches_and_explains(home, site):
    search_from_collection(home)
    hits = site.library.search(site.photo(2), where={"collection": "first"})
    expect_hits(home, hits)
    weights = site.library.schemes()["default"].weights
    for rank, hit in enumerate(hits[1:], 1):
        nearest = min(hit.parts, key=lambda name: hit.parts[name] / weights[name])
        is_near = hit.parts[nearest] * sum(weights.values()) / weights[nearest] < 0.5
        reason = nearest.replace("-", " ") if is_near else "no descriptor"
        expect(home.locator(".why").nth(rank)).to_contain_text(f"Near in {reason}")

    button(home, "Remove Collection: first").click()
    expect(home.locator("#count")).to_have_text("60 hits")
    button(home, "More hits").click()
    expect(home.locator("#count")).to_have_text(f"{TOTAL} hits")
    expect(button(home, "More hits")).to_be_hidden()


@pytest.mark.parametrize("way", ["choose", "drop", "paste"])
def test_a_picture_from_outside(home, site, way):
    picture = io.BytesIO()
    Image.fromarray(pixels(200)).save(picture, "PNG")
    if way == "choose":
        with home.expect_file_chooser() as chooser:
            button(home, "Choose a picture to search with").click()
        chooser.value.set_files({"name": "a.png", "mimeType": "image/png", "buffer": picture.getvalue()})
    else:
        home.evaluate(
            """([way, bytes]) => {
                const data = new DataTransfer();
                data.items.add(new File([new Uint8Array(bytes)], "a.png", { type: "image/png" }));
                document.body.dispatchEvent(way === "drop"
                    ? new DragEvent(way, { dataTransfer: data, bubbles: true })
                    : new ClipboardEvent(way, { clipboardData: data, bubbles: true }));
            }""",
            [way, list(picture.getvalue())],
        )
    expect_hits(home, site.library.search(picture.getvalue()))
    expect(group(home, "Positive").locator("img")).to_have_js_property("naturalWidth", 96)


def test_a_crop_is_in_upright_pixels_of_the_original(home, site):
    home.get_by_role("link", name="large").click()
    button(cell(home, "turned.jpg"), "Details").click()
    button(home, "Crop").click()
    area = home.locator(".cropper").bounding_box()
    home.mouse.move(area["x"] + area["width"] - 1, area["y"] + area["height"] / 2)
    home.mouse.down()
    home.mouse.move(area["x"] - 20, area["y"] - 20)
    home.mouse.up()
    box = [
        int(home.get_by_label(side, exact=True).input_value()) for side in ("Left", "Top", "Right", "Bottom")
    ]
    assert box == pytest.approx([0, 0, 1800, 1200], abs=10)
    button(home, "Search this part").click()
    expect(home.locator("#count")).to_have_text("1 hit")
    button(home, "Remove Folder: large").click()
    expect(home.locator(".name").first).to_have_text("03.png")


def test_marks_history_and_links(home, site, browser):
    search_from_collection(home)
    where = {"collection": "first"}
    first = site.library.search(site.photo(2), where=where)
    expect(button(home, "Refine")).to_be_disabled()
    for rank, role in [(1, "Positive"), (2, "Negative"), (3, "Neutral"), (4, "Negative"), (4, "Negative")]:
        button(home.locator(".cell").nth(rank), role).click()
    for role, count in [("Positive", 2), ("Negative", 1), ("Neutral", 1)]:
        expect(group(home, role)).to_have_count(count)
    button(home, "Refine").click()
    refined = site.library.search(first[:2], unlike=first[2], neutral=first[3], where=where)
    expect_hits(home, refined)

    with watched_page(browser, permissions=["clipboard-read", "clipboard-write"]) as other:
        other.goto(home.url)
        expect_hits(other, refined)
        button(other, "Copy link").click()
        expect(other.locator("#toast")).to_have_text("Link copied.")
        assert other.evaluate("navigator.clipboard.readText()") == home.url

    home.go_back()
    expect_hits(home, first)
    expect(group(home, "Negative")).to_have_count(1)
    button(home, "Step back").click()
    expect(home.locator("#count")).to_have_text("8 pictures")
    expect(home.locator("#tray")).to_be_hidden()


def test_only_a_negative_example(home, site):
    search_from_collection(home)
    button(home.locator(".cell").first, "Negative").click()
    expect(group(home, "Positive")).to_have_count(0)
    button(home, "Refine").click()
    expect_hits(home, site.library.search(unlike=site.photo(2), where={"collection": "first"}))
    expect(home.locator(".why").first).to_have_text("Unlike the negative examples")


def test_expert_options(home, site):
    search_from_collection(home)
    button(home, "Options").click()
    form = home.locator("#options")
    form.get_by_label("Scheme").select_option("texture")
    form.get_by_role("combobox", name="Collection").select_option("")
    button(form, "Apply").click()
    expect_hits(home, site.library.search(site.photo(2), descriptors="texture"))

    form.get_by_label("Weight of Color layout").fill("2")
    form.get_by_label("Measure of Brightness histogram").select_option("euclidean")
    form.get_by_label("Feedback model").select_option("merge")
    form.get_by_label("Re-rank").check()
    form.get_by_label("Width").fill("..100")
    form.get_by_label("Condition").fill("color-layout <= 0.6")
    button(form, "Apply").click()
    hits = site.library.search(
        site.photo(2),
        descriptors={
            "color-layout": 2,
            "local-binary-pattern": 6,
            "homogeneous-texture": 1,
            "brightness-histogram": 1,
        },
        measure={"brightness-histogram": "euclidean"},
        model="merge",
        rerank=True,
        where={"width": "..100"},
        condition="color-layout <= 0.6",
    )
    assert len(hits) > 2
    expect_hits(home, hits)
    home.reload()
    button(home, "Options").click()
    expect(form.get_by_label("Weight of Color layout")).to_have_value("2")
    expect(form.get_by_label("Measure of Brightness histogram")).to_have_value("euclidean")

    home.expected_errors.append("status of 400")
    form.get_by_label("Condition").fill("color-layout <= 20")
    button(form, "Apply").click()
    expect(form.locator("code")).to_contain_text("^")
    text, caret = form.locator("code").inner_text().splitlines()
    assert text[caret.index("^") :] == "20"
    button(form, "Reset").click()
    expect_hits(home, site.library.search(site.photo(2)))


def test_by_keyboard_alone(home, site):
    choosers = []
    home.on("filechooser", lambda chooser: choosers.append(chooser))
    for key in ["g", "ArrowRight", "ArrowRight", "Enter"]:
        home.keyboard.press(key)
    hits = site.library.search(site.library.items()[2])
    expect_hits(home, hits)
    for key in ["ArrowRight", "p", "ArrowRight", "n", "r"]:
        home.keyboard.press(key)
    expect_hits(home, site.library.search(hits[:2], unlike=hits[2]))
    expect(home.locator(".cells [tabindex='0']")).to_be_focused()
    home.keyboard.press("Space")
    expect(home.get_by_role("dialog")).to_contain_text("Edge histogram")
    home.keyboard.press("Escape")
    expect(home.locator(".cells [tabindex='0']")).to_be_focused()
    home.keyboard.press("/")
    wait_until(lambda: home.title() and choosers, 15)  # Events arrive only during a call to the browser.
    home.keyboard.press("?")
    expect(home.get_by_role("dialog")).to_contain_text("Refine with the marks")


def test_tagging(home, site):
    item = site.library.items()[0]
    button(home, "Details").first.click()
    home.get_by_label("Add a tag").fill("new one")
    home.keyboard.press("Enter")
    expect(home.locator("#places")).to_contain_text("new one")
    assert "new one" in site.library.item(item).tags
    button(home, "Remove new one").click()
    expect(home.locator("#places")).not_to_contain_text("new one")


def test_the_panel_and_the_sketch_pad_are_connected(home):
    search_from_collection(home)
    button(home, "2.5D").click()
    panel = home.locator("vizir-panel")
    home.expected_errors.append("status of 400")
    panel.get_by_role("textbox").fill("color-layout <= 20")
    panel.get_by_role("button", name="Apply").click()
    expect(home.locator("#floor-error")).to_contain_text("^")
    panel.get_by_role("textbox").fill("color-layout <= 0")
    panel.get_by_role("button", name="Apply").click()
    expect(home.locator("#count")).to_have_text("1 hit")

    home.get_by_role("link", name="All pictures").click()
    button(home, "Sketch").click()
    home.locator("vizir-sketch").get_by_role("application").click()
    button(home, "Search by sketch").click()
    expect(home.locator("#count")).to_have_text("60 hits")
    expect(home.get_by_role("dialog")).to_have_count(0)


def test_mistakes_are_explained(home, site):
    home.expected_errors += ["Failed to load resource"]
    home.locator("#file").set_input_files({"name": "a.png", "mimeType": "image/png", "buffer": b"words"})
    expect(home.locator("#toast")).to_contain_text("picture")
    home.goto(site.url + '#{"examples":[7]}')
    expect(home.locator("#toast")).to_contain_text("damaged")
    home.goto(site.url + '#{"where":{"date":"1971"}}')
    button(home, "Clear them").click()
    expect(home.locator("#count")).to_have_text(f"{TOTAL} pictures")
    home.route("**/api/search", lambda route: route.abort(), times=1)
    home.locator(".picture").first.click()
    expect(home.locator("#notice")).to_contain_text("does not answer")
    button(home, "Try again").click()
    expect(home.locator("#count")).to_have_text("60 hits")


def test_on_a_narrow_screen(home):
    home.set_viewport_size({"width": 340, "height": 700})
    button(home, "Places").click()
    home.get_by_role("link", name="first").click()
    expect(home.locator("#count")).to_have_text("8 pictures")
    home.locator(".picture").first.click()
    expect(button(home, "Refine")).to_be_in_viewport(ratio=1)
    expect(button(home, "Options")).to_be_in_viewport(ratio=1)
    assert home.evaluate("document.documentElement.scrollWidth") == 340


def test_a_million_items_can_all_be_reached(page, site):
    def listing(route):
        asked = {name: int(value) for name, (value,) in parse_qs(urlsplit(route.request.url).query).items()}
        numbers = range(asked["offset"], asked["offset"] + asked["limit"])
        items = [{"id": str(n), "path": f"item-{n}", "kind": "description"} for n in numbers]
        route.fulfill(json={"total": 1_000_000, "items": items})

    page.route("**/api/items?*", listing)
    page.goto(site.url)
    expect(cell(page, "item-0")).to_be_visible()
    grid = page.locator("#grid")
    assert grid.evaluate("grid => grid.scrollHeight") < 17_000_000
    grid.evaluate("grid => { grid.scrollTop = (grid.scrollHeight - grid.clientHeight) / 2 }")
    middle = cell(page, "item-500000")
    expect(middle).to_be_in_viewport()
    assert page.locator(".cell").count() < 100

    top = middle.bounding_box()["y"]
    grid.hover()
    page.mouse.wheel(0, 100)
    wait_until(lambda: middle.bounding_box()["y"] == pytest.approx(top - 100, abs=2))

    grid.evaluate("grid => { grid.scrollTop = grid.scrollHeight }")
    expect(cell(page, "item-999999")).to_be_in_viewport(ratio=1)
    for keys, name in [(["g", "Home"], "item-0"), (["End", "ArrowLeft"], "item-999998")]:
        for key in keys:
            page.keyboard.press(key)
        expect(cell(page, name)).to_be_focused()
        expect(cell(page, name)).to_be_in_viewport(ratio=0.99)


@pytest.fixture(params=["embedded", "mesh"])
def empty_library(request, tmp_path):
    if request.param == "embedded":
        yield tmp_path / "library"
    else:
        with Mesh(tmp_path / "mesh", peers=1, evaluation=False) as mesh:
            yield mesh.address


def test_from_an_empty_library_to_a_refined_search(page, empty_library, tmp_path):
    folder = tmp_path / "root" / "holiday"
    for seed in range(5):
        draw(folder / f"{seed}.png", seed)
    (folder / "broken.png").write_bytes((folder / "0.png").read_bytes()[:20])
    with serving(empty_library, "--root", folder.parent) as gateway:
        page.goto(gateway.url)
        button(page, "Choose a folder").click()
        button(page, "holiday").click()
        expect(page.get_by_role("dialog")).to_contain_text("No folders inside.")
        page.get_by_label("Collection (optional)").fill("summer")
        button(page, "Add this folder").click()
        expect(page.locator(".job")).to_contain_text("Added holiday")
        expect(page.locator(".job")).to_contain_text("5 added, 1 failed")
        button(page, "Show problems").click()
        expect(page.get_by_role("dialog")).to_contain_text("broken.png")
        page.keyboard.press("Escape")

        page.get_by_role("link", name="summer").click()
        cell(page, "2.png").locator(".picture").click()
        with vizir.open(empty_library) as library:
            hits = library.search(folder / "2.png")
            expect_hits(page, hits)
            button(page.locator(".cell").nth(1), "Negative").click()
            button(page, "Refine").click()
            expect_hits(page, library.search(hits[0], unlike=hits[1]))
        button(page, "Details").first.click()
        expect(page.locator(".large-picture img")).to_have_js_property("naturalWidth", 96)
        page.close()
