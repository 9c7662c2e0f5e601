"""The example package, installed with pip and used through every door."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

import vizir
from tests.support.command import vizir as run
from tests.support.command import vizir_json
from tests.support.gateway import serving
from tests.support.installing import installed
from tests.support.mrml import parsed, results, send, step
from tests.support.pictures import draw, pixels

pytestmark = pytest.mark.xdist_group("example")
EXAMPLE = Path(__file__).parents[2] / "plugins" / "example"
COUNT = 8


@pytest.fixture(scope="session")
def env(tmp_path_factory):
    return installed(EXAMPLE, tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="module")
def site(tmp_path_factory, env):
    """`ranked` is the order from the first picture, worked out without the plugin."""
    folder = tmp_path_factory.mktemp("example")
    files = [draw(folder / "photos" / f"{seed}.png", seed) for seed in range(COUNT)]
    bands = np.array([pixels(seed).reshape(4, -1, 3).mean(axis=1).ravel() for seed in range(COUNT)])
    ranked = [files[n] for n in np.linalg.norm(bands - bands[0], axis=1).argsort()]
    library = folder / "library"
    run("index", folder / "photos", "-l", library, "-d", "color-layout,example", env=env)
    doors = "--grpc", "127.0.0.1:0", "--mrml", "127.0.0.1:0", "--image-location", "file://{path}"
    with serving(library, *doors, env=env) as gateway:
        at = {line.split()[0]: line.split()[-1] for line in gateway.said}
        yield SimpleNamespace(library=library, url=gateway.url, at=at, ranked=ranked)


def test_it_is_what_the_kit_writes(tmp_path):
    run("plugins", "new", "example", cwd=tmp_path)
    written, kept = (
        {file.name: file.read_text() for file in folder.iterdir() if file.is_file()}
        for folder in (tmp_path / "example", EXAMPLE)
    )
    assert written == kept


def test_it_is_listed_and_passes_the_check(env):
    [listed] = [plugin for plugin in vizir_json("plugins", env=env) if plugin["name"] == "example"]
    assert (listed["package"], listed["length"]) == ("vizir-plugin-example", 12)
    report = vizir_json("plugins", "check", "example", env=env)
    assert report["passed"] and {finding["outcome"] for finding in report["findings"]} == {"passed", "info"}


def test_command_line(site, env):
    said = run("search", site.ranked[0], "-l", site.library, "-d", "example", env=env).stdout
    assert sorted(site.ranked, key=lambda file: said.index(file.name)) == site.ranked


def test_grpc_client_needs_no_plugin(site):
    assert "example" not in [plugin.name for plugin in vizir.plugins()]
    with vizir.open(site.at["gRPC"]) as library:
        hits = library.search(pixels(0), descriptors="example")
    assert [Path(hit.paths[0]) for hit in hits] == site.ranked


def test_mrml(site):
    address = "127.0.0.1", int(site.at["MRML"].rpartition(":")[2])
    offer = parsed(send(address, b"<mrml><open-session/><get-algorithms/></mrml>"))
    [algorithm] = offer.xpath("//algorithm[@algorithm-name='Descriptor: example']/@algorithm-id")
    query = step({site.ranked[0].as_uri(): 1}, f'algorithm-id="{algorithm}"')
    reply = send(address, f'<mrml session-id="{offer.get("session-id")}">{query}</mrml>'.encode())
    assert list(results(parsed(reply))) == [file.as_uri() for file in site.ranked]


def test_page(site, page):
    page.goto(site.url)
    page.locator(".cell").filter(has=page.get_by_text("0.png", exact=True)).locator(".picture").click()
    expect(page.locator("#count")).to_have_text(f"{COUNT} hits", timeout=60_000)
    names = [file.name for file in site.ranked]
    expect(page.locator(".cell .name")).not_to_have_text(names)
    page.get_by_role("button", name="Options", exact=True).click()
    page.get_by_label("Weight of Example").fill("1")
    page.get_by_label("Weight of Color layout").fill("0")
    page.get_by_role("button", name="Apply", exact=True).click()
    for rank, name in enumerate(names, 1):
        expect(page.locator(f".cell[aria-posinset='{rank}'] .name")).to_have_text(name, timeout=60_000)
