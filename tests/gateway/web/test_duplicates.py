"""The review of duplicates, in Chromium against `vizir serve`."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import vizir
from tests.support.copies import GROUPS, draw_copies
from tests.support.gateway import serving
from tests.support.pictures import draw

pytestmark = pytest.mark.xdist_group("duplicates")
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    pictures = draw_copies(folder / "<img src=x>")
    for seed in range(20):
        shutil.copy(draw(pictures / f"drawn-{seed}.png", seed), pictures / f"drawn-{seed} again.png")
    with vizir.open(folder / "library") as library:
        library.index(pictures)
        with serving(folder / "library") as gateway:
            yield SimpleNamespace(url=f"{gateway.url}/", library=library, pictures=pictures)


def test_groups_are_reviewed_tagged_and_paged(page, site):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto(site.url)
    page.get_by_role("link", name="Duplicates").click()
    expect(page.locator("#count")).to_have_text("22 groups")
    group = page.get_by_role("region", name="Group 1", exact=True)
    expect(group.locator(".standing b")).to_have_text(["Best", "Identical", "Copy", "Copy"])
    expect(group.locator(".best")).to_contain_text(str(site.pictures / "0.png"))

    group.get_by_role("button", name="Copy the other paths").click()
    expect(page.locator("#toast")).to_have_text("3 paths copied.")
    copied = page.evaluate("navigator.clipboard.readText()").splitlines()
    assert [path.rpartition("/")[2] for path in copied] == GROUPS[0][1:]
    group.get_by_role("button", name="Tag the lesser copies").click()
    expect(group.locator(".tags")).to_have_text(["duplicate"] * 2)
    assert sorted(item.width for item in site.library.items({"tag": "duplicate"})) == [120, 240]

    page.get_by_role("button", name="Next").click()
    expect(page.locator(".duplicates section")).to_have_count(2)
    page.get_by_label("Also turned and mirrored copies").click()
    expect(page.locator("#count")).to_have_text("23 groups")
    page.get_by_role("link", name="All pictures").click()
    expect(page.locator("#duplicates")).to_be_hidden()


def test_a_folded_hit_expands(page, site):
    page.goto(site.url)
    page.locator("#file").set_input_files(site.pictures / "0.png")
    page.get_by_role("button", name="Options").click()
    page.get_by_label("One hit for a picture and its duplicates").check()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator("#count")).to_have_text("26 hits")
    page.locator(".folded").first.click()
    expect(page.locator("dialog .standing b")).to_have_text(["Hit", "Copy", "Copy"])
