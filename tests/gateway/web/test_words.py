"""The search box in Chromium, against `vizir serve`."""

import os

import pytest
from playwright.sync_api import expect

import vizir
from tests.gateway.web.test_page import button, expect_hits, group
from tests.support.gateway import serving
from tests.support.pictures import draw

pytestmark = pytest.mark.xdist_group("page")

WORDS = "<b>red</b> & #1"


def test_words_are_searched_marked_linked_and_removed(page, tmp_path):
    files = [draw(tmp_path / "photos" / f"{seed}.png", seed) for seed in range(8)]
    with vizir.open(tmp_path / "library") as library:
        library.index(files, "color-layout")
        with serving(tmp_path / "library") as gateway:
            page.goto(gateway.url)
            expect(page.locator("#count")).to_have_text("8 pictures")
            expect(page.locator("#words")).to_be_hidden()

            library.index(files, "test-apart")
            page.reload()
            expect(page.locator("#words")).to_be_visible()
            page.keyboard.press("f")
            page.keyboard.type(WORDS)
            page.keyboard.press("Enter")
            hits = library.search(text=WORDS)
            expect_hits(page, hits)
            expect(group(page, "Positive")).to_have_text(f"“{WORDS}”")

            button(page.locator(".cell").nth(1), "Positive").click()
            button(page, "Refine").click()
            page.reload()
            expect_hits(page, library.search(hits[1], text=WORDS))
            expect(page.locator("#words")).to_have_value(WORDS)

            button(page, f"Remove “{WORDS}”").click()
            button(page, "Refine").click()
            expect_hits(page, library.search(hits[1]))
            expect(page.locator("#words")).to_have_value("")
            page.go_back()
            expect(page.locator("#words")).to_have_value(WORDS)
            page.close()


def test_a_folder_is_added_with_the_ticked_schemes_which_stay_ticked(page, tmp_path):
    draw(tmp_path / "photos" / "0.png", 0, (320, 240))
    with serving(tmp_path / "library", "--root", tmp_path / "photos") as gateway:
        page.goto(gateway.url)
        button(page, "Add a folder").click()
        ticked = page.get_by_role("checkbox", name="Object")
        expect(ticked).not_to_be_checked()
        ticked.check()
        button(page, "Add this folder").click()
        expect(page.locator(".job")).to_contain_text("Added photos")
        page.wait_for_selector("#count:text('1 picture')")

        button(page, "Add a folder").click()
        expect(ticked).to_be_checked()
        expect(page.get_by_role("checkbox", name="Words")).not_to_be_checked()
        page.close()


def test_schemes_that_lack_their_extra_are_not_offered(page, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys\nsys.modules['torch'] = None\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with serving(tmp_path / "library", "--root", tmp_path) as gateway:
        page.goto(gateway.url)
        button(page, "Add a folder").click()
        expect(page.get_by_role("checkbox", name="Object")).to_be_visible()
        expect(page.locator(".extras").get_by_role("checkbox")).to_have_count(1)
        page.close()
