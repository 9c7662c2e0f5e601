"""Real Chromium. The fixture `page` fails its test on a console error or a request to another origin.

`page.expected_errors` holds the texts of console errors that a test provokes on purpose.
"""

from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest


@contextmanager
def watched_page(browser, **options):
    """A tab with storage of its own. `options` are those of Playwright's `new_context`."""
    with browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.expected_errors = []
        errors, addresses = [], []
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error.stack or str(error)))
        context.on("request", lambda request: addresses.append(urlsplit(request.url)))
        yield page
    assert [error for error in errors if not any(text in error for text in page.expected_errors)] == []
    assert len({address.netloc for address in addresses if address.scheme not in ("blob", "data")}) <= 1


# Not for the session: while Playwright runs, other tests in this thread cannot call `asyncio.run`.
@pytest.fixture(scope="module")
def browser():
    from benchmarks.support.browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with watched_page(browser) as page:
        yield page
