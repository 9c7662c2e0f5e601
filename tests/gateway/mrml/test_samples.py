"""Each sample request gets the reply that its README describes."""

import socket

import pytest

from tests.support.mrml import listening, parsed, results, send, tags
from tests.support.pictures import draw
from vizir_gateway.mrml.reading import RequestReader

ACK = "acknowledge-session-op"


@pytest.fixture(params=[None, 1], ids=["whole", "byte by byte"])
def sample(request, shared_data, client, urls, tmp_path):
    with listening(client.translator) as address, socket.create_server(("127.0.0.1", 0)) as outside:
        values = {
            "SESSION": client.session,
            "USER": "ana",
            "COLLECTION": client.ask("<get-collections/>")[0][0].get("collection-id"),
            **dict(zip(["IMAGE_A", "IMAGE_B", "IMAGE_C"], urls, strict=False)),
            "DESCRIPTOR": "ColorLayout",
            "OUTSIDE_FILE": str(draw(tmp_path / "outside.png", 0)),
            "OUTSIDE_URL": f"http://127.0.0.1:{outside.getsockname()[1]}/a.png",
        }

        def exchange(number):
            [file] = (shared_data / "mrml").glob(f"{number:02}-*.mrml")
            text = file.read_bytes()
            for name, value in values.items():
                text = text.replace(f"@{name}@".encode(), value.encode())
            # The network may join pieces again, so the framing also gets them directly.
            reader = RequestReader()
            for byte in text:
                reader.feed(bytes([byte]))
            assert reader.has_ended and bool(reader.fault) == (number in (10, 11))
            return parsed(send(address, text, request.param))

        yield exchange
        outside.setblocking(False)
        with pytest.raises(BlockingIOError):
            outside.accept()


def test_handshakes_and_lists(sample):
    reply = sample(1)
    assert tags(reply) == [ACK, "collection-list"]
    assert str(int(reply.get("session-id"))) == reply[0].get("session-id")
    reply = sample(2)
    assert tags(reply) == [ACK, "algorithm-list", "collection-list"]
    assert (reply[0].get("user-name"), reply[1][0].get("algorithm-id")) == ("zoë", "adefault")
    lists = sample(3)
    assert tags(lists) == ["server-properties", "collection-list", "algorithm-list"]
    assert len(lists[2]) == len(reply[1]) > 1


def test_queries(sample, client, urls):
    a, b = urls[:2]
    reply = sample(4)
    assert tags(reply) == [ACK, "query-result"] and list(results(reply).values()) == [1, 1, 1]
    ranking = results(sample(5))
    assert ranking.keys() == set(urls) and next(iter(ranking.items())) == (a, 1)
    ranking = results(sample(6))
    assert next(iter(ranking)) == a and ranking[b] < ranking[a]
    reply = sample(7)
    assert reply.get("transaction-id") == "t-9" and len(results(reply[1])) == 2
    assert a in results(reply[0]) and min(results(reply[0]).values()) >= 0.9
    reply = sample(8)
    assert tags(reply) == ["query-result"] and results(reply).keys() == set(urls) - {b}


def test_refusals(sample, client, tmp_path):
    reply = sample(9)
    assert tags(reply) == ["error", "error"]
    (tmp_path / "outside.png").unlink()
    assert sample(9)[0].get("message") == reply[0].get("message")
    assert tags(sample(10)) == ["error"]
    reply = sample(11)
    assert tags(reply) == ["error"] and reply.get("session-id") == client.session


def test_session_life(sample, client):
    reply = sample(12)
    assert tags(reply) == [ACK, "session-list", ACK, "error"]
    assert reply[1].find(f"session[@session-id='{client.session}']").get("session-name") == "oaks & elms"
