"""What a user of the page waits for, by the browser's clock."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, Page

from benchmarks.support.browser import chromium
from benchmarks.support.datasets import dataset, indexed
from benchmarks.support.synthetic import blends, large_library, real_descriptions
from benchmarks.support.table import Options, Row
from vizir_services.local.process import free_port

_MOST_ITEMS = 100_000
_CLICKS = 20

# From the click until the frame with the hits, and their thumbnails if they have any, has been drawn.
_CLICK = """async (number) => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    document.querySelectorAll(".picture")[number].click();
    while (!document.querySelector(".distance")) await frame();
    await Promise.all([...document.querySelectorAll(".picture img")].map((image) => image.decode()));
    await frame();
    await new Promise((resolve) => setTimeout(resolve));
    return performance.now() - start;
}"""
_SCROLL = """async () => {
    const grid = document.querySelector("#grid"), times = [];
    grid.scrollTop = grid.scrollHeight / 2;
    for (let frame = 0; frame <= 200; frame++) {
        times.push(await new Promise(requestAnimationFrame));
        grid.scrollTop += 60;
    }
    return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def measure(options: Options) -> Iterator[Row]:
    size = min(options.items, _MOST_ITEMS)
    libraries = {
        f"{size:,} items": large_library(blends, real_descriptions()[1], size),
        "corel1k with thumbnails": indexed(dataset("corel1k")),
    }
    with chromium() as browser:
        for name, library in libraries.items():
            with _opened(browser, library) as page:
                first, *times = (_click(page, number) for number in range(1 + _CLICKS))
                detail = f"slowest {max(times):.0f} ms; the server's first search {first:.0f} ms"
                yield Row(f"Click to hits on screen, {name}", median(times), "ms", ("≤", 200), detail)
                frames = sorted(page.evaluate(_SCROLL))
                slow = frames[len(frames) * 95 // 100]
                yield Row(f"Frame while scrolling, {name}", median(frames), "ms", detail=f"p95 {slow:.0f} ms")


def _click(page: Page, number: int) -> float:
    milliseconds: float = page.evaluate(_CLICK, number)
    page.go_back()
    page.get_by_text(" pictures").and_(page.locator("#count")).wait_for()
    return milliseconds


@contextmanager
def _opened(browser: Browser, library: Path) -> Iterator[Page]:
    port = free_port()
    options = ["--library", str(library), "--http", f"127.0.0.1:{port}"]
    with subprocess.Popen([sys.executable, "-m", "vizir_gateway", "serve", *options], stdout=2) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.05)
            with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
                page.goto(f"http://127.0.0.1:{port}/")
                page.locator(".picture").first.wait_for()
                yield page
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
