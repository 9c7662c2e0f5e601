"""Video and the map browser in Chromium, against `vizir serve` on an embedded library and on a mesh."""

import json
import re
from types import SimpleNamespace
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import vizir
from tests.support.browser import watched_page
from tests.support.clips import write_cuts
from tests.support.gateway import serving
from tests.support.mesh import Mesh
from tests.support.pictures import draw

pytestmark = pytest.mark.xdist_group("video-page")
expect.set_options(timeout=60_000)

PHOTOS = 70
# The clock stands still, so that a busy machine cannot carry the player past the moment.
NOTE_WHERE_PLAYING_BEGINS = """
addEventListener("loadstart", ({ target }) => { target.playbackRate = 0; }, true);
addEventListener("playing", ({ target }) => { target.dataset.began = target.currentTime; }, true);
"""


@pytest.fixture(scope="module", params=["embedded", "mesh"])
def location(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "embedded":
        yield folder
    else:
        with Mesh(folder, store="sqlite", replicas=1, evaluation=False) as mesh:
            yield mesh.address


@pytest.fixture(scope="module")
def site(location, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    for seed in range(PHOTOS):
        draw(folder / "photos" / f"{seed:02}.png", seed)
    (folder / "films").mkdir()
    write_cuts(folder / "films" / "film.mp4", seeds=(1, 2, 3, 4), frames=50)
    write_cuts(folder / "films" / "old.avi", seeds=(5, 6), codec="mpeg4")
    with vizir.open(location) as library:
        library.index([folder / "photos", folder / "films"])
        (film,) = library.ids([folder / "films" / "film.mp4"])
        shots = library.shots(film)
        assert [shot.start for shot in shots] == [0, 2, 4, 6]
        with serving(location) as gateway:
            yield SimpleNamespace(gateway=gateway, film=film, shots=shots, folder=folder)


def visit(page, site, **query):
    page.add_init_script(NOTE_WHERE_PLAYING_BEGINS)
    page.goto(f"{site.gateway.url}/#{quote(json.dumps(query))}")


def visit_films(page, site):
    visit(page, site, where={"folder": str(site.folder / "films")})


def visit_map(page, site, tree="time", path=""):
    visit(page, site, map={"video": site.film, "tree": tree, "path": path})


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def tiles(page, name):
    return page.locator(".cell").filter(has=page.get_by_text(name, exact=True))


def hexagon(page, cell):
    return page.locator(f".active [data-cell='{cell['cell']}']")


def expect_cells(within, cells):
    expect(within.locator(".hexagon")).to_have_count(len(cells))
    for cell in (cells[0], cells[-1]):
        image = within.locator(f"[data-cell='{cell['cell']}'] image")
        source = f"{cell['item']}/thumbnail" if cell.get("time") is None else f"time={cell['time']:.15g}"
        expect(image).to_have_attribute("href", re.compile(re.escape(source)))


def expect_marked(within, number):
    expect(within.locator(".hexagon[aria-current='true']")).to_have_attribute("data-cell", str(number))


def expect_loaded(image):
    image.evaluate("image => image.decode()")


def expect_played_from(page, time):
    expect(page.locator("video")).to_have_attribute("data-began", re.compile("."))
    assert float(page.locator("video").get_attribute("data-began")) == pytest.approx(time, abs=0.005)


def time_map(site, path=""):
    return site.gateway.json(f"/api/maps/time/{site.film}", path=path)


def test_a_video_shows_its_micon_and_length(page, site):
    visit_films(page, site)
    film = tiles(page, "film.mp4")
    expect(film.locator(".time")).to_have_text("0:08")
    expect(film.locator("img")).to_have_attribute("src", re.compile("/micon$"))
    expect_loaded(film.locator("img"))


def test_a_shot_finds_itself_folds_and_plays_from_its_moment(page, site):
    examples = [{"item": site.shots[2].id, "role": "like"}]
    hit = site.gateway.json("/api/search", {"examples": examples})["hits"][0]
    assert 4 <= hit["time"] < 6
    visit(page, site, examples=examples, where={"folder": str(site.folder / "films")})
    expect(page.locator("#count")).to_have_text("6 hits")
    button(page, "One hit per video").click()
    expect(page.locator(".name")).to_have_text(["film.mp4", "old.avi"])
    first = tiles(page, "film.mp4")
    expect(first.locator(".time")).to_contain_text(f"at 0:0{int(hit['time'])}.")
    expect(first.locator("img")).to_have_attribute("src", re.compile(r"/frame\?time=[45]"))
    button(first, "Play").click()
    expect_played_from(page, hit["time"])
    page.keyboard.press("Escape")
    expect(page.locator("video")).to_have_count(0)
    with page.expect_response(re.compile("/micon$")) as micon:
        button(page, "2.5D").click()
    assert micon.value.ok


def test_the_frame_being_watched_is_an_example(page, site):
    visit_films(page, site)
    button(tiles(page, "film.mp4"), "Play").click()
    expect(page.locator(".shots button")).to_have_count(4)
    page.locator(".shots button").nth(1).click()
    button(page, "Search this frame").click()
    expect(page.locator(".cell .time").first).to_have_text(re.compile(r"at 0:0[23]\."))


def test_a_dropped_clip_is_an_example(page, site, tmp_path):
    clip = write_cuts(tmp_path / "clip.mp4", seeds=(4,))
    visit_films(page, site)
    expect(page.locator(".cell")).to_have_count(2)
    dropped = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "clip.mp4"));
            return transfer;
        }""",
        list(clip.read_bytes()),
    )
    page.dispatch_event("body", "drop", {"dataTransfer": dropped})
    expect(page.locator(".cell .time").first).to_have_text(re.compile(r"at 0:0[67]\."))
    expect_loaded(page.locator(".example img"))


def test_a_format_that_does_not_play_shows_its_frames(page, site):
    visit_films(page, site)
    button(tiles(page, "old.avi"), "Play").click()
    expect(page.locator(".player")).to_contain_text("cannot play this video")
    page.locator(".shots button").nth(1).click()
    expect(page.locator(".player img")).to_have_attribute("src", re.compile(r"time=1&"))
    expect_loaded(page.locator(".player img"))


def test_down_the_time_tree_to_a_frame_and_back(page, site):
    visit_films(page, site)
    button(tiles(page, "film.mp4"), "Play").click()
    button(page, "Browse this video as a map").click()
    expect(page.locator("#title")).to_have_text("film.mp4")
    top = time_map(site)["cells"]
    expect_cells(page.locator(".active"), top)
    cell = max((cell for cell in top if cell.get("has_children")), key=lambda cell: cell["time"])
    lower = time_map(site, str(cell["cell"]))["cells"]
    hexagon(page, cell).hover()
    expect_cells(page.locator(".pane.below"), lower)
    hexagon(page, cell).click()
    expect_marked(page.locator(".pane.above"), cell["cell"])
    expect(page.locator(".history a")).to_have_count(2)
    page.reload()
    expect_cells(page.locator(".active"), lower)
    first = min(lower, key=lambda cell: cell["time"])
    hexagon(page, first).click()
    expect_played_from(page, first["time"])
    page.go_back()
    expect_cells(page.locator(".active"), top)
    expect_marked(page.locator(".active"), cell["cell"])
    page.go_back()
    expect(page.locator(".cell")).to_have_count(2)
    expect(page.locator("video")).to_have_count(0)


def test_switching_trees_by_keyboard(page, site):
    visit_map(page, site)
    focused = page.locator(".hexagon:focus")
    start = focused.get_attribute("data-cell")
    top = {str(cell["cell"]): cell for cell in time_map(site)["cells"]}
    page.keyboard.press("ArrowLeft" if top[start]["column"] else "ArrowRight")
    cell = top[focused.get_attribute("data-cell")]
    assert (cell["row"], abs(cell["column"] - top[start]["column"])) == (top[start]["row"], 1)
    match = site.gateway.json("/api/maps/switch", video=site.film, tree="time", cell=cell["cell"])
    expect_marked(page.locator(".pane.other"), match["cell"])

    page.keyboard.press("t")
    expect(button(page, "Content")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#count")).to_have_text("4 shots")
    start = int(cell["time"] // 2 * 2)
    expect(focused).to_have_attribute("aria-label", re.compile(rf"Shot 0:0{start}\.0"))
    expect(page.locator("#toast")).to_be_visible(visible=not match["exact"])

    button(page, "Time").click()
    expect(button(page, "Time")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(".active [aria-current='true'] text")).to_have_text(
        re.compile(rf"0:0[{start}{start + 1}]\.")
    )


def test_a_folder_of_pictures_as_a_map_on_a_narrow_dark_screen(browser, site):
    folder = str(site.folder / "photos")
    top = site.gateway.json("/api/maps/content", folder=folder)["cells"]
    group = max(top, key=lambda cell: cell["count"])
    with watched_page(browser, viewport={"width": 380, "height": 740}, color_scheme="dark") as page:
        visit(page, site, where={"folder": folder})
        button(page, "Map").click()
        expect_cells(page.locator(".active"), top)
        expect(page.locator("#count")).to_have_text(f"{PHOTOS} pictures")
        expect(hexagon(page, group)).to_have_text(f"×{group['count']}")
        box = page.locator(".active svg").bounding_box()
        assert box["x"] + box["width"] <= 380 < box["height"]
        hexagon(page, group).click()
        expect(page.locator("#count")).to_have_text(f"{group['count']} pictures")
        button(page.locator(".active"), "1 picture").first.click()
        expect(page.get_by_role("dialog")).to_contain_text("photos/")
        page.keyboard.press("Escape")
        page.keyboard.press("u")
        expect_marked(page.locator(".active"), group["cell"])
        expect(page.locator("#count")).to_have_text(f"{PHOTOS} pictures")
        button(page, "Find similar").click()
        expect(page.locator(".distance").first).to_have_text("0.000")
        expect(page.locator("#maps")).to_be_hidden()


def test_a_link_to_no_map_offers_the_top_layer(page, site):
    page.expected_errors.append("Failed to load resource")
    visit_map(page, site, path="999")
    expect(page.locator("#notice")).to_contain_text("This map cannot be shown")
    button(page, "Go to the top layer").click()
    expect_cells(page.locator(".active"), time_map(site)["cells"])
