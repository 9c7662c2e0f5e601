import socket
import ssl
import sys
import time
from contextlib import ExitStack, suppress

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vizir
from tests.support.gateway import serving
from vizir_gateway.http.limits import LARGEST_BODY
from vizir_gateway.http.ranges import requested_range
from vizir_gateway.http.uploads import Uploads

TIGHT_LIMITS = """
from vizir_gateway.http import limits
limits.PATIENCE, limits.MOST_CONNECTIONS, limits.MOST_ITEMS = 0.5, 8, 5
from vizir_gateway.cli import main
main()
"""


@pytest.fixture(scope="module")
def tight(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("tight"), command=[sys.executable, "-c", TIGHT_LIMITS]) as gateway:
        yield gateway


def connect(gateway):
    return socket.create_connection(("127.0.0.1", gateway.port), timeout=30)


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "rebound.example"},
        {"host": "127.0.0.1.example:80"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_write(tight, headers):
    assert tight.http.get("/api/status", headers=headers).status_code == 403
    assert tight.http.get(f"/api/items/{'0' * 32}/thumbnail", headers=headers).status_code == 403
    assert tight.http.post("/api/remove-missing", headers=headers).status_code == 403


def test_the_page_may_be_linked_to_but_not_framed(tight):
    link = tight.http.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
    frame = tight.http.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"})

    assert (link.status_code, frame.status_code) == (200, 403)
    assert "default-src 'none'" in link.headers["content-security-policy"]
    assert link.headers["x-content-type-options"] == "nosniff"
    assert tight.http.post("/api/remove-missing", headers={"origin": tight.url}).status_code == 200


def test_a_library_without_folders_says_how_to_add_one(tight, tmp_path):
    assert "--root" in tight.json("/api/folders")["note"]
    assert "--root" in tight.json("/api/jobs", {"path": str(tmp_path)}, status=403)["error"]["message"]


def test_too_many_hits_are_refused(tight):
    rows = {"names": list("abcdef"), "descriptions": {"edge-histogram": [[1] * 80] * 6}}
    tight.json("/api/descriptions", rows)
    request = {"examples": [{"values": {"edge-histogram": [1] * 80}}]}

    assert len(tight.json("/api/search", request | {"k": 5})["hits"]) == 5
    assert "at most 5" in tight.json("/api/search", request | {"k": None}, status=400)["error"]["message"]


def test_a_large_body_is_refused_before_it_is_sent(tight):
    with connect(tight) as client:
        head = f"POST /api/uploads HTTP/1.1\r\nHost: localhost\r\nContent-Length: {LARGEST_BODY + 1}\r\n\r\n"
        client.sendall(head.encode())

        assert client.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    "start",
    [
        b"GET / HTTP/1.1\r\nX: ",
        b"POST /api/uploads HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n",
    ],
)
def test_a_request_that_dribbles_in_is_cut_off(tight, start):
    with connect(tight) as client, pytest.raises(ConnectionError):
        client.sendall(start)
        for _ in range(300):
            client.sendall(b"a")
            time.sleep(0.05)


def test_idle_connections_lock_nobody_out(tight):
    with ExitStack() as stack:
        idle = [stack.enter_context(connect(tight)) for _ in range(30)]

        assert httpx.get(f"{tight.url}/api/status", trust_env=False).status_code == 200
        with suppress(ConnectionResetError):
            assert idle[0].recv(1) == b""


def test_an_import_adds_no_root(library, photos, tmp_path):
    library.index(photos)
    with serving(tmp_path / "other") as gateway:
        assert gateway.http.post("/api/import", content=b"".join(library.export_stream())).status_code == 200

        assert gateway.json("/api/status")["folders"] == [str(photos)]
        assert gateway.json("/api/folders")["roots"] == []


def test_a_token_by_header_or_cookie_over_tls(tmp_path, certificate):
    env = {f"VIZIR_{name.upper()}": str(value) for name, value in (certificate | {"token": "s3cret"}).items()}
    trusting = ssl.create_default_context(cafile=certificate["tls_cert"])
    with (
        serving(tmp_path / "library", env=env) as gateway,
        httpx.Client(base_url=gateway.url, verify=trusting, trust_env=False) as client,
    ):
        assert gateway.url.startswith("https://")
        for path in ("/", "/?token=wrong", "/api/status", "/api/status?token=s3cret"):
            assert client.get(path).status_code == 401
        assert client.get("/api/status", headers={"authorization": "Bearer s3cre"}).status_code == 401
        assert client.get("/api/status", headers={"authorization": "Bearer s3cret"}).status_code == 200

        entry = client.get("/?token=s3cret")

        assert entry.headers["location"] == "/"
        assert {"httponly", "samesite=strict", "secure"} <= set(
            entry.headers["set-cookie"].lower().split("; ")
        )
        assert client.get("/api/status").status_code == 200
        assert client.get("/api/status", headers={"sec-fetch-site": "same-site"}).status_code == 403
        assert "s3cret" not in entry.headers["set-cookie"] + gateway.log + "".join(gateway.said)


def test_uploads_that_were_used_last_stay():
    uploads = Uploads(size=8)
    first, second = uploads.add(b"aaaa"), uploads.add(b"bbbb")
    uploads.get(first)
    uploads.add(b"cc")

    assert uploads.get(first) == b"aaaa"
    with pytest.raises(vizir.NotFoundError):
        uploads.get(second)


@given(st.integers(0, 30), st.integers(0, 30), st.integers(0, 20))
def test_a_range_is_the_bytes_asked_for_that_exist(first, more, size):
    asked = range(first, first + more + 1)

    assert list(requested_range(f"bytes={first}-{asked[-1]}", size)) == [at for at in asked if at < size]
    assert list(requested_range(f"bytes=-{more}", size)) == [at for at in range(size) if size - at <= more]
    assert requested_range(f"bytes=0-1,{first}-", size) is None
