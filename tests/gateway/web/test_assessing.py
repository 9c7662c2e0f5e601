"""The questions about a collection, asked in Chromium against `vizir serve`."""

import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import vizir
from tests.support.browser import watched_page
from tests.support.gateway import serving
from tests.support.pictures import draw

pytestmark = pytest.mark.xdist_group("assessing")
expect.set_options(timeout=120_000)

ODD = "<img src=x>"
ITEMS = 36


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    photos = [folder / "photos" / "abc"[seed % 3] / f"{seed}.png" for seed in range(ITEMS)]
    for seed, photo in enumerate(photos):
        draw(photo, seed)
    with vizir.open(folder / "library") as library:
        library.index(folder / "photos")
        library.add_to_collection(photos[:30], ODD)
        with serving(folder / "library") as gateway:
            yield SimpleNamespace(url=f"{gateway.url}/", library=library)


@pytest.fixture
def overview(page, site):
    page.goto(site.url)
    page.get_by_role("link", name="What works here?").click()
    expect(button(page, "Advise")).to_be_visible()
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def report_after(page, verb):
    button(page, verb).click()
    expect(page.locator(".conclusions")).to_be_visible()
    return page.locator(".report")


@pytest.mark.parametrize(
    ("verb", "kind", "name"), [("Advise", vizir.Advice, "advised"), ("Tune", vizir.Tuning, "tuned")]
)
def test_a_recommended_scheme_is_saved_and_searched_with(overview, site, verb, kind, name):
    page = overview
    button(page, "Options").click()  # The schemes that it lists must not go stale.
    expect(page.locator("#options")).to_be_visible()
    report_after(page, verb)

    button(page, "Save scheme").click()
    page.get_by_role("link", name="Search with it").click()
    with page.expect_request("**/api/search") as search:
        page.locator("#grid img").first.click()

    expect(page.locator("select[name=scheme] option:checked")).to_have_text(name.title())
    expect(page.locator("#count")).to_have_text(f"{ITEMS} hits")
    assert search.value.post_data_json["descriptors"] == name
    assert site.library.schemes()[name] == site.library.assessments(kind)[-1].scheme


def test_small_weights_spread_over_the_sliders(overview, site):
    site.library.save_scheme("fine", {"edge-histogram": 0.5, "color-layout": 0.02})
    button(overview, "Options").click()

    overview.locator("select[name=scheme]").select_option("fine")

    expect(overview.get_by_label("Weight of Color layout")).to_have_value("0.2")


def test_the_sliders_keep_a_schemes_measures_and_scales(page, site):
    kept = {"measures": {"color-layout": "canberra"}, "scales": {"color-layout": 0.25}}
    site.library.save_scheme("bent", {"color-layout": 2, "edge-histogram": 1}, **kept)
    page.goto(site.url)
    page.locator("#grid img").first.click()
    expect(page.locator("#count")).to_have_text(f"{ITEMS} hits")
    button(page, "Options").click()
    page.locator("select[name=scheme]").select_option("bent")

    for weight in (3, 4):  # The second change starts from the user's own weights.
        page.get_by_label("Weight of Color layout").fill(str(weight))
        with page.expect_response("**/api/search") as search:
            button(page, "Apply").click()
        site.library.save_scheme("moved", {"color-layout": weight, "edge-histogram": 1}, **kept)
        hits = search.value.json()["hits"][:5]
        expected = site.library.search(hits[0]["id"], descriptors="moved", k=5)
        assert [hit["distance"] for hit in hits] == pytest.approx([hit.distance for hit in expected])


def test_it_leads_to_the_user_study(overview):
    with overview.expect_response("**/study") as response:
        overview.get_by_role("link", name="user study").click()

    assert response.value.ok


def test_a_scheme_is_replaced_only_when_asked_twice(overview, site):
    site.library.save_scheme("mine", "edge-histogram")
    report_after(overview, "Advise")

    overview.get_by_label("Name of the scheme").fill("Mine")
    button(overview, "Save scheme").click()
    expect(button(overview, "Replace it")).to_be_visible()
    assert site.library.schemes()["mine"].weights == {"edge-histogram": 1}
    button(overview, "Replace it").click()

    expect(overview.get_by_text("Saved as mine")).to_be_visible()
    assert site.library.schemes()["mine"] == site.library.assessments(vizir.Advice)[-1].scheme


def test_a_comparison_takes_a_file_of_labels_and_downloads(overview, site):
    page = overview
    rows = "".join(f"{seed}.png,{seed % 2}\n" for seed in range(30)) + f"{ODD}.png,1\n"
    page.get_by_label("Pictures to look at").select_option(label=ODD)
    page.get_by_label("Pictures belong together").select_option("file")
    button(page, "Evaluate").click()
    expect(page.get_by_text("Choose the file of labels first.")).to_be_visible()
    page.get_by_label("File of labels").set_input_files(
        {"name": "my.csv", "mimeType": "text/csv", "buffer": rows.encode()}
    )
    expect(page.get_by_text("my.csv holds 31 labels.")).to_be_visible()
    page.get_by_label("Texture", exact=True).uncheck()
    page.get_by_label("Simulated feedback").select_option("1")

    report = report_after(page, "Evaluate")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as JSON").click()

    found = json.loads(download.value.path().read_bytes())
    assert (found["items"], found["classes"], found["options"]["rounds"]) == (30, 2, 1)
    assert {"default", "color", "texture"} & {method["name"] for method in found["methods"]} == {
        "default",
        "color",
    }
    expect(report).to_contain_text(f"{ODD}.png")
    page.wait_for_function("() => document.querySelector('.plot img').naturalWidth > 0")
    page.go_back()
    expect(page.locator(".earlier a").first).to_contain_text(f"{ODD}, labelled by my.csv")


def test_a_failure_is_explained_where_it_was_asked_for(overview):
    overview.get_by_label("Pictures belong together").select_option("tags")

    button(overview, "Tune").click()

    expect(overview.get_by_role("form", name="Can they be better?").get_by_role("alert")).to_contain_text(
        "tag"
    )
    expect(button(overview, "Tune")).to_be_visible()


def test_work_outlasts_a_reload_and_can_be_stopped(overview, site):
    overview.get_by_label("Each descriptor alone").check()
    overview.get_by_label("Every distance measure").check()
    overview.get_by_label("Simulated feedback").select_option("3")
    button(overview, "Evaluate").click()
    expect(overview.get_by_role("progressbar")).to_be_visible()

    overview.reload()
    button(overview, "Stop").click()

    expect(overview.get_by_text("Stopped")).to_be_visible()
    expect(button(overview, "Evaluate")).to_be_visible()


def test_it_works_by_keyboard_on_a_dark_phone(browser, site):
    with watched_page(browser, viewport={"width": 360, "height": 700}, color_scheme="dark") as page:
        fits = "pane => pane.scrollWidth <= pane.clientWidth"
        page.goto(site.url)
        expect(page.locator("#count")).to_have_text(f"{ITEMS} pictures")

        page.keyboard.press("w")
        expect(page.locator("#assessing")).to_be_focused()
        assert page.locator("#assessing").evaluate(fits)
        for key in "Tab", "Tab", "Tab", "Enter":
            page.keyboard.press(key)
        expect(page.locator(".conclusions")).to_be_visible()
        page.reload()

        expect(page.locator("#title")).to_have_text(
            site.library.assessments(vizir.Analysis)[-1].report().title
        )
        assert page.locator("#assessing").evaluate(fits)
