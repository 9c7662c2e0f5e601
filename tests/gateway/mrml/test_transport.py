import socket
from contextlib import ExitStack

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.support.mrml import listening, parsed, received, send, tags
from vizir_gateway.mrml.reading import LARGEST_REQUEST, RequestReader

PING = b"<mrml><get-server-properties/></mrml>"
OPENING = (
    '<mrml a="/>">\r\n<!-- </mrml> --><![CDATA[</mrml>]]><mrml></mrml><open-session user-name="zoë"/></mrml >'
)
PROLOGS = ["", "<!DOCTYPE mrml>", "<!-- <!DOCTYPE a [ --><!DOCTYPE mrml SYSTEM 'file:/[a].dtd'>"]


@settings(max_examples=200)
@given(
    st.sampled_from(PROLOGS),
    st.sampled_from(["UTF-8", "ISO-8859-1", "US-ASCII", "UTF-16"]),
    st.one_of(st.just(b"</mrml>"), st.binary(max_size=20)),
    st.one_of(st.just(1), st.integers(1, 300)),
)
@example(prolog="", encoding="UTF-16", rest=b"\x00\xdc", piece=6)
def test_a_request_ends_with_its_root(translator, prolog, encoding, rest, piece):
    text = f'<?xml version="1.0" encoding="{encoding}"?>{prolog}{OPENING}'
    request = text.encode(encoding, "xmlcharrefreplace")
    reader, sent = RequestReader(), request + rest
    for at in range(0, len(sent), piece):
        reader.feed(sent[at : at + piece])
        assert reader.has_ended == (at + piece >= len(request))
    assert parsed(translator.reply(bytes(reader.received)))[0].get("user-name") == "zoë"


@settings(max_examples=300)
@given(st.integers(0, len(OPENING)), st.integers(0, 5), st.binary(max_size=5))
def test_damaged_requests_get_a_well_formed_reply(translator, at, lost, inserted):
    request = OPENING.encode()
    reply = parsed(translator.reply(request[:at] + inserted + request[at + lost :]))
    assert tags(reply) in ([], ["error"], ["acknowledge-session-op"])


@pytest.mark.parametrize(
    "text",
    [
        '<!DOCTYPE mrml [<!ENTITY a "b">]><mrml><open-session user-name="&a;"/></mrml>',
        '<!DOCTYPE mrml SYSTEM "a" [<!ATTLIST mrml session-id CDATA "1">]><mrml/>',
        "<!DOCTYPE mrml []><mrml/>",
        '<mrml xmlns="urn:a"/>',
        "<html>",
        "<mrml>" + "<a>" * 32,
        "<mrml>" + " " * LARGEST_REQUEST + "</mrml>",
        "POST / HTTP/1.1\r\nOrigin: http://a.example\r\n\r\n<mrml><open-session/></mrml>",
    ],
    ids=lambda text: text[:30],
)
def test_refused_at_once(translator, text):
    with listening(translator, patience=600) as address:
        assert tags(parsed(send(address, text.encode()))) == ["error"]


def test_a_dtd_is_never_loaded(translator, tmp_path):
    (dtd := tmp_path / "mrml.dtd").write_text("<!BROKEN")
    request = f'<!DOCTYPE mrml SYSTEM "{dtd.as_uri()}">'.encode() + PING
    assert tags(parsed(translator.reply(request))) == ["server-properties"]


def test_the_shortest_request(translator):
    with listening(translator, patience=600) as address:
        assert tags(parsed(send(address, b"<mrml/>", 1))) == []


def test_slow_clients_hold_up_no_other(translator):
    with listening(translator, most_connections=3, patience=600) as address, ExitStack() as stack:
        idle = [stack.enter_context(socket.create_connection(address, 60)) for _ in range(5)]
        idle[-1].sendall(PING[:10])
        assert tags(parsed(send(address, PING))) == ["server-properties"]
        assert received(idle[0]) == b""
        idle[-1].sendall(PING[10:])
        assert tags(parsed(received(idle[-1]))) == ["server-properties"]


def test_time_runs_out_and_hanging_up_is_no_fault(translator, caplog):
    with listening(translator, patience=0.2) as address:
        for request in (b"", b"<mrml><get-algorithms/></mrml>"):
            with socket.create_connection(address) as client:
                client.sendall(request)
        reply = parsed(send(address, b'<mrml session-id="7">'))
    assert tags(reply) == ["error"] and reply.get("session-id") == "7" and not caplog.records
