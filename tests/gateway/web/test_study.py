"""The user study in Chromium, and its routes, against `vizir serve`. A script plays the participant."""

import base64
import json
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import vizir
from tests.support.browser import watched_page
from tests.support.gateway import serving
from tests.support.study import drawn_folder, positions
from vizir_gateway.http.invitation import invitation_of

pytestmark = pytest.mark.xdist_group("study")
expect.set_options(timeout=60_000)

DESCRIPTOR = "edge-histogram"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    with vizir.open(folder / "library") as library:
        library.index(drawn_folder(folder / "photos"), DESCRIPTOR, workers=1)
        with serving(folder / "library") as gateway:
            yield SimpleNamespace(library=library, gateway=gateway, url=f"{gateway.url}/study")


@pytest.fixture
def site(served):
    served.library.forget_judgements(everyone=True)
    return served


def start(page, site, name):
    """Returns where the retrieved and the random pictures are."""
    page.goto(site.url)
    page.get_by_label("Name or nickname").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#pictures button")).to_have_count(60)
    return positions(site.library, site.library.next_trial(name), DESCRIPTOR)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_trial_from_the_name_to_the_results(page, site):
    retrieved, others = start(page, site, "<img src=x>")
    scores = {
        retrieved[0]: "1",
        retrieved[2]: "0.9",
        retrieved[1]: "0.6",
        retrieved[49]: "0.15",
        others[0]: "0.3",
    }

    expect(page.locator("#progress")).to_have_text("Trial 1 · <img src=x>")
    for position in scores:
        expect(button(page, "Score them")).to_be_disabled()
        button(page, f"Picture {position + 1}").click()
    button(page, "Score them").click()
    for position, score in scores.items():
        expect(button(page, "Hand in")).to_be_disabled()
        page.get_by_label(f"Likeness of picture {position + 1}", exact=True).fill(score)
    button(page, "Change pictures").click()
    button(page, "Score them").click()
    button(page, "Hand in").dblclick()
    expect(page.get_by_role("heading", name="Thank you")).to_be_focused()
    button(page, "Next trial").click()
    expect(page.locator("#progress")).to_contain_text("Trial 2")

    button(page, "Stop").click()
    page.get_by_role("link", name="Results").click()
    predictor = f"{site.library.study().standings[0].predictor:.3f}"
    expect(page.locator("tbody td")).to_have_text(["1.650", "0.333", "0.250", predictor, "1", "0", "1"])
    with page.expect_download() as download:
        page.get_by_role("link", name="Raw judgements").click()
    assert download.value.path().read_text().count("<img src=x>") == 5


def test_the_keyboard_alone_and_a_missed_query(page, site):
    retrieved, _ = start(page, site, "p1")
    press = page.keyboard.press

    press("Tab")
    for position in range(12):
        if position != retrieved[0]:
            press("Space")
        press("ArrowRight")
    expect(page.locator("#pictures [aria-pressed=true]")).to_have_count(10)
    expect(page.locator("#tally")).to_contain_text("10 is the most")
    for key in ("Tab", "Tab", "Enter"):
        press(key)
    for key in ["ArrowRight"] * 9 + ["Space"]:
        press("Tab")
        press(key)
    for key in ("Tab", "Tab", "Tab", "Enter"):
        press(key)

    expect(page.get_by_role("heading", name="This trial does not count")).to_be_visible()
    [judgement] = site.library.judgements()
    assert sorted(choice.score for choice in judgement.choices) == [0.5] + [0.55] * 9


def test_a_dark_phone_keeps_its_trial_over_a_reload(browser, site):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    with watched_page(browser, color_scheme="dark", **phone) as page:
        retrieved, _ = start(page, site, "p" * 40)
        example = page.locator("#example").get_attribute("src")
        page.reload()
        expect(page.locator("#example")).to_have_attribute("src", example)

        button(page, "Picture 60").scroll_into_view_if_needed()
        expect(page.locator("#example")).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        for position in retrieved[:5]:
            button(page, f"Picture {position + 1}").tap()
        button(page, "Score them").tap()
        for slider in page.get_by_role("slider").all():
            slider.tap()
        button(page, "Hand in").tap()
        expect(page.get_by_role("heading", name="Thank you")).to_be_visible()


def test_a_participant_is_sent_only_pictures(page, site):
    replies = []
    page.on("response", lambda reply: "/api/" in reply.url and replies.append(reply))
    start(page, site, "p1")

    [trial] = [json.loads(reply.body()) for reply in replies]
    assert trial.keys() == {"id", "judged", "query", "pictures"}
    thumbnails = {site.library.thumbnail(item) for item in site.library.items()}
    assert set(map(base64.b64decode, trial["pictures"])) < thumbnails


def test_the_server_checks_what_is_handed_in(site):
    call = site.gateway.json
    path = f"/api/study/trials/{call('/api/study/trials', {'participant': 'p1'})['id']}"
    good = [{"picture": picture, "score": 0.5} for picture in range(5)]

    for sixth in ({"picture": 0, "score": 1}, {"picture": 60, "score": 1}, {"picture": 5, "score": 0.51}):
        call(path, {"scores": [*good, sixth]}, status=400)
    call(path, {"scores": good[:4]}, status=400)
    call("/api/study/trials/unknown", {"scores": good}, status=404)
    assert call(path, {"scores": good}).keys() == {"accepted"}
    assert "already" in call(path, {"scores": good}, status=400)["error"]["message"]


def test_the_page_is_under_the_guards(site):
    http, foreign = site.gateway.http, {"sec-fetch-site": "cross-site"}
    policy = "content-security-policy"

    assert http.get("/study", headers=foreign).headers[policy] == http.get("/").headers[policy]
    assert http.get("/study", headers=foreign | {"sec-fetch-dest": "iframe"}).status_code == 403
    assert http.post("/api/study/trials", json={"participant": "p1"}, headers=foreign).status_code == 403
    with serving(site.library.location, env={"VIZIR_TOKEN": (token := "t" * 32)}) as locked:
        assert {locked.http.get(path).status_code for path in ("/study", "/api/study")} == {401}
        assert locked.http.get(f"/study?token={token}").headers["location"] == "/study"
        assert locked.http.get("/api/study").status_code == 200


def test_an_invitation_opens_the_trials_and_nothing_else(site):
    token = "t" * 32
    with serving(site.library.location, env={"VIZIR_TOKEN": token}) as locked:
        assert locked.http.get(f"/?token={invitation_of(token)}").status_code == 401
        assert locked.http.get(f"/study?token={invitation_of(token)}").headers["location"] == "/study"
        assert {locked.http.get(path).status_code for path in ("/study", "/static/study/main.js")} == {200}
        assert locked.http.post("/api/study/trials", json={"participant": "guest"}).status_code == 200
        closed = "/", "/api/study", "/api/study/judgements", "/api/status", "/api/export"
        assert {locked.http.get(path).status_code for path in closed} == {401}
        assert locked.http.post("/api/search", json={}).status_code == 401


def test_a_library_that_is_too_small_says_so(page, tmp_path):
    vizir.open(tmp_path / "empty").close()
    page.expected_errors.append("400")
    with serving(tmp_path / "empty") as gateway:
        page.goto(f"{gateway.url}/study")
        page.get_by_label("Name or nickname").fill("p1")
        button(page, "Start").click()
        expect(page.get_by_role("alert")).to_contain_text("the study has only 0")
