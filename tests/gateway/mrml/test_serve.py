"""`vizir serve`, as a real process."""

from contextlib import nullcontext

import pytest

from tests.support.gateway import serving
from tests.support.mrml import parsed, results, send, step
from vizir.errors import InvalidArgumentError
from vizir_gateway import doors
from vizir_services.settings import Settings

OPENING = b"<mrml><open-session/></mrml>"


def test_tcp_and_http_share_sessions_and_locations(gallery, files, urls):
    with serving(gallery.folder, "--mrml", "127.0.0.1:0") as gateway:
        [port] = [int(line.rpartition(":")[2]) for line in gateway.said if line.startswith("MRML is at")]
        session = parsed(send(("127.0.0.1", port), OPENING)).get("session-id")
        query = f'<mrml session-id="{session}">{step({urls[1]: 1})}</mrml>'.encode()
        reply = gateway.http.post("/mrml", content=query).content
        assert reply == send(("127.0.0.1", port), query)
        first = parsed(reply).find(".//query-result-element")
        assert gateway.http.get(first.get("image-location")).content == files[1].read_bytes()
        assert gateway.http.get(first.get("thumbnail-location")).headers["content-type"] == "image/jpeg"
        assert (
            gateway.http.post("/mrml", content=query, headers={"origin": "http://a.example"}).status_code
            == 403
        )


def test_post_needs_the_token_and_follows_the_templates(gallery, urls):
    with serving(
        gallery.folder, "--image-location", "file://{path}", env={"VIZIR_TOKEN": "secret"}
    ) as gateway:
        query = b"<mrml><open-session/><query-step/></mrml>"
        assert gateway.http.post("/mrml", content=query).status_code == 401
        reply = gateway.http.post("/mrml", content=query, headers={"authorization": "Bearer secret"})
        assert results(parsed(reply.content)).keys() == set(urls)


def test_listening_beyond_loopback_is_a_choice(monkeypatch):
    def listen(address):
        raise ConnectionAbortedError(address)

    monkeypatch.setattr(doors, "listen", listen)
    monkeypatch.setattr(doors, "until_stopped", lambda patience: nullcontext())
    with pytest.raises(InvalidArgumentError, match="--mrml-public"):
        doors.serve_until_stopped(None, doors.Doors(mrml="0.0.0.0:0"), Settings())
    with pytest.raises(ConnectionAbortedError):
        doors.serve_until_stopped(None, doors.Doors(mrml="0.0.0.0:0", mrml_public=True), Settings())
