"""What each of the known clients sends, and what it depends on."""

import re
import socket
import time

import numpy as np

from tests.support.mrml import Client, listening, parsed, results, send, step, tags
from vizir_gateway.mrml import Locations, Translator

ACK = "acknowledge-session-op"


def test_gift_perl(client, urls):
    reply = client.ask('<open-session user-id="ben" session-name="s"/><get-algorithms/>')
    assert reply[0].get("user-name") == "ben" and reply.get("session-id") != client.session
    client.session = reply.get("session-id")
    rankings = []
    for id in [algorithm.get("algorithm-type") for algorithm in reply[1]]:
        chosen = f'<algorithm algorithm-id="{id}" algorithm-type="adefault" cui-pr-percentage="70"/>'
        both = 'collection="library" collection-id="library"'
        reply = client.ask(f"<configure-session>{chosen}</configure-session><query-step {both}/>")
        assert reply.get("session-id") == client.session and len(results(reply)) == len(urls)
        ranking = results(client.ask(step({urls[0]: 1})))
        assert next(iter(ranking.items())) == (urls[0], 1)
        rankings.append(ranking)
    assert rankings[0] != rankings[1]  # The id decided, not the type.
    assert client.ask('<query-step collection="none"/>').get("session-id") == client.session


def test_giftlib(translator, files, urls):
    lists = parsed(translator.reply(b'<mrml><get-collections/><get-algorithms collection-id=""/></mrml>'))
    collection, algorithm = lists[0][0].get("collection-id"), lists[1][0].get("algorithm-id")
    client = Client(translator)
    assert re.fullmatch("[1-9][0-9]*", client.session) and int(client.session) < 2**31
    assert tags(client.ask("<get-server-properties/>")) == ["server-properties"]
    for file, url in zip(files[:7], urls, strict=False):
        query = step({f"file:{file}": 1}, f'collection="{collection}" algorithm-id="{algorithm}"')
        assert next(iter(results(client.ask(query)))) == url


def test_monosock(client, urls):
    reply = client.ask("<get-algorithms/>")
    algorithms = reply.findall(".//algorithm")
    assert algorithms == reply.findall("algorithm-list/algorithm")
    assert all(re.fullmatch(r"[a-z][\w-]*", one.get("algorithm-id"), re.ASCII) for one in algorithms)
    assert set(results(client.ask(step())).values()) == {1}
    for one in client.ask(step({urls[0]: 1, urls[1]: -1})).iter("query-result-element"):
        assert len(one.attrib) == 3 and not {"", "0"} & set(one.values())


def test_invenio(library):
    names = [f"/records/{number}/{number}.jpg" for number in range(1, 601)]
    library.add_descriptions(names, {"edge-histogram": np.random.default_rng(0).integers(0, 8, (600, 80))})
    locations = Locations(None, "http://records.example/{id}", "{folder}")
    with listening(Translator(library, locations)) as address:
        long = "&quot;é" * 500
        opening = f'<open-session user-name="{long}" session-name="{long}"/><get-collections/>'
        start = send(address, f'<mrml transaction-id="{long}">{opening}</mrml>'.encode())[:1024]
        session = re.search(rb' session-id="(\d+)"', start)[1].decode()
        assert b' collection-id="library"' in start
        example, size = locations.image(library.item(names[41])), 'result-size="500"'
        query = f'<mrml session-id="{session}">{step({example: 1}, size)}</mrml>'
        with socket.create_connection(address, timeout=60) as client:
            client.sendall(query.encode())
            client.recv(1, socket.MSG_PEEK)
            time.sleep(0.2)
            reply = client.recv(2**20)
    records = [int(one.get("thumbnail-location")) for one in parsed(reply).iter("query-result-element")]
    assert len(records) == 500 and records[0] == 42


def test_geneva_php(client_of, gallery, urls):
    client = client_of(gallery, Locations("http://127.0.0.1:8000/"))
    reply = client.ask("<open-session/><get-algorithms/>")
    assert reply[0].get("session-id") != client.session
    sheet = reply.find("algorithm-list/algorithm/property-sheet")
    assert sheet.get("property-sheet-type") == "subset" and int(sheet.get("maxsubsetsize")) == len(sheet)
    for item in sheet:
        assert item.get("send-type") == "attribute"
        assert item.get("send-boolean-inverted") == "yes" or int(item.get("step")) > 0
    ids = [one.get("property-sheet-id") for one in reply.iter("property-sheet")]
    assert len(set(ids)) == len(ids)
    shown = client.ask('<query-step collection="library"><mpeg-7-qbe/></query-step>')
    for one in shown.iter("query-result-element"):
        assert re.fullmatch(r"http://127.0.0.1:8000/api/items/\w+/thumbnail", one.get("thumbnail-location"))
    first, *others = results(shown)
    assert set(results(client.ask(step(dict.fromkeys(others, 0)))).values()) == {1}
    alone = results(client.ask(step({first: 1})))
    assert results(client.ask(step({first: 1} | dict.fromkeys(others, 0)))) == alone
    starting = " ".join(f'{item.get("send-name")}="{item.get("send-value")}"' for item in sheet)
    client.ask(f'<configure-session><algorithm algorithm-id="adefault" {starting}/></configure-session>')
    assert results(client.ask(step({first: 1}))) == alone


def test_kmrml(client, urls):
    reply = parsed(client.translator.reply(b"<mrml><get-algorithms/><get-collections/></mrml></mrml>"))
    for one in (*reply[0], *reply[1]):
        assert [dict(paradigm.attrib) for paradigm in one.find("query-paradigm-list")] == [{}]
    parks = reply[1][1]
    assert (parks.get("collection-name"), parks.get("cui-number-of-images")) == ("Parks & Gärten", "3")
    chosen = f'<algorithm algorithm-type="adefault" collection-id="{parks.get("collection-id")}"/>'
    at_random = step({urls[0]: 1}, 'query-type="at-random"')
    reply = client.ask(f"<configure-session>{chosen}</configure-session>{at_random}")
    assert tags(reply) == [ACK, "query-result"] and results(reply) == dict.fromkeys(urls[:3], 1)
    for judgements in ({urls[0]: 1}, {urls[0]: 1, urls[1]: 1}, {urls[0]: 1, urls[1]: -1}):
        assert results(client.ask(step(judgements)))[urls[2]] >= 0.05
    assert tags(client.ask(step({urls[3]: 1}))) == ["error"]
