import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

import vizir
from tests.services.client.test_remote_library import serving
from tests.support.mrml import Client, parsed, results, step, tags
from tests.support.pictures import draw
from vizir.errors import InvalidArgumentError
from vizir_gateway.mrml import Locations
from vizir_gateway.mrml.sessions import IDLE_SECONDS, Sessions

ACK = "acknowledge-session-op"


def as_results(hits):
    return [(f"file://{hit.path}", pytest.approx(1 - hit.distance, abs=1e-6)) for hit in hits]


def configure(attributes):
    return f"<configure-session><algorithm {attributes}/></configure-session>"


def dimension(locations, high, kind="positive", low=0, name="ColorLayout"):
    members = "".join(f'<mediaObject dataLocation="{location}"/>' for location in locations)
    return (
        f'<clusterRestriction><clusterDimension lowerBound="{low}" upperBound="{high}">'
        f'<mediaGroup id="g" type="{kind}">{members}</mediaGroup><descriptor name="{name}"/>'
        "</clusterDimension></clusterRestriction>"
    )


def logical(*definitions):
    inside = "".join(f"<clusterDefinition>{one}</clusterDefinition>" for one in definitions)
    return f"<logicalQuery>{inside}</logicalQuery>"


@pytest.mark.parametrize(
    ("attributes", "options"),
    [
        ('algorithm-id="adefault"', {}),
        ('algorithm-id="scheme-texture"', {"descriptors": "texture"}),
        ('algorithm-id="model-rocchio"', {"model": "rocchio"}),
        ('algorithm-id="adefault" rerank-depth="100"', {"rerank": 100}),
        (
            'algorithm-id="scheme-texture" skip-local-binary-pattern="T"',
            {"descriptors": ["homogeneous-texture", "brightness-histogram"]},
        ),
        (
            'algorithm-id="scheme-texture" weight-brightness-histogram="300" skip-brightness-histogram="1"',
            {"descriptors": {"local-binary-pattern": 6, "homogeneous-texture": 1, "brightness-histogram": 3}},
        ),
    ],
)
def test_feedback_is_the_librarys(client, gallery, files, urls, attributes, options):
    query = step({urls[0]: 7, urls[1]: 0.25, urls[2]: -0.5}, 'collection="c-Parks_20__26__20_G_e4_rten"')
    hits = gallery.search(
        [files[0], gallery.example(files[1], weight=0.25)],
        unlike=gallery.example(files[2], weight=0.5),
        where={"collection": "Parks & Gärten"},
        **options,
    )
    assert list(results(client.ask(configure(attributes) + query)).items()) == as_results(hits)


def test_a_scheme_with_scales_is_offered_and_its_sliders_keep_them(client_of, library, files, urls):
    library.index(files[0].parent)
    kept = {"measures": {"color-layout": "canberra"}, "scales": {"color-layout": 0.25}}
    library.save_scheme("moved", {"color-layout": 3, "edge-histogram": 1}, **kept)
    kept["scales"] |= {"scalable-color": 4}
    library.save_scheme("bent", ["color-layout", "edge-histogram", "scalable-color"], **kept)
    sliders = configure('algorithm-id="scheme-bent" weight-color-layout="300" skip-scalable-color="T"')
    ranking = results(client_of(library).ask(sliders + step({urls[0]: 1})))
    hits = library.search(files[0], descriptors="moved")
    assert list(ranking.values()) == pytest.approx([1 - hit.distance for hit in hits], abs=1e-6)


def test_only_negatives_put_the_least_like_first(client, urls):
    ranking = results(client.ask(configure('rerank-depth="100"') + step({urls[0]: -1})))
    assert list(ranking)[-1] == urls[0] and len(ranking) == len(urls)


def test_sizes(client_of, library):
    rows = np.random.default_rng(0).integers(0, 8, (1100, 80))
    library.add_descriptions([str(n) for n in range(1100)], {"edge-histogram": rows})
    client = client_of(library)
    [example] = results(client.ask(step({}, 'result-size="1"')))
    for size, expected in {"": 20, "0": 0, "5000": 1000}.items():
        for judgements in ({}, {example: 1}):
            assert len(results(client.ask(step(judgements, f'result-size="{size}"')))) == expected
    assert "scheme-color" not in client.ask("<get-algorithms/>").xpath("//@algorithm-id")


def test_an_empty_library_has_empty_results(client_of, library):
    reply = client_of(library).ask("<get-algorithms/><query-step/>")
    assert reply[0][0].get("algorithm-id") == "adefault" and results(reply) == {}


@pytest.mark.parametrize(
    "body",
    [
        *(f'<query-step result-size="{size}"/>' for size in ("-1", "nan", "inf", "many", "1.5")),
        '<query-step result-cutoff="NaN"/>',
        '<query-step algorithm-id="none"/>',
        '<get-algorithms collection-id="none"/>',
        '<get-property-sheet algorithm-id="none"/>',
        '<close-session session-id="0"/>',
        "<configure-session/>",
        step({"A": "inf"}),
        step({"": 1}),
        step(dict.fromkeys(map(str, range(1001)), 1)),
        logical(),
        logical(dimension(["A"], 1, "negative")),
        logical(dimension(["A"], 1, name="Smell")),
        logical(dimension(["A"], 0.1, low=0.2)),
        logical(dimension(["A"], "")),
        logical(dimension([], 1)),
        logical(dimension(["A"], 1) * 257),
    ],
    ids=lambda body: body[:40],
)
def test_a_bad_request_gets_an_error_and_the_next_its_reply(client, urls, body, caplog):
    reply = client.ask(body.replace('"A"', f'"{urls[0]}"') + "<get-configuration/>")
    assert tags(reply) == ["error", "configuration-description"] and not caplog.records


def test_no_query_runs_on_a_stale_setting(client):
    named = step({}, 'algorithm-id="adefault" collection="library"')
    assert tags(client.ask(configure('collection-id="none"') + named)) == ["error", "error"]
    assert tags(client.ask(step() + named)) == ["error", "query-result"]
    assert tags(client.ask(configure('algorithm-id="adefault"') + step())) == [ACK, "query-result"]


def test_requests_without_a_reply(client):
    body = '<user-data/><begin-transaction/><!-- c -->text<mediaGroup id="g"/><x:y xmlns:x="x"/><?pi?>'
    assert tags(client.ask(body + "<get-property-sheet/>")) == ["property-sheet"]
    assert tags(client.ask("<get-configuration/>" * 33)) == ["error"]


def test_which_session_counts(client):
    session, client.session = client.session, ""
    assert tags(client.ask(step())) == ["error"]
    reply = client.ask(step({}, f'session-id="{session}"') + "<close-session/>")
    assert tags(reply) == ["query-result", ACK] and reply.get("session-id") == session
    assert client.ask(f'<open-session session-id="{session}"/>').get("session-id") == session
    reply = client.ask('<open-session session-id="0"/><query-step session-id="0"/>')
    assert tags(reply) == [ACK, "query-result"] and reply.get("session-id") not in ("0", session)


def test_unused_sessions_go_first_and_idle_ones_expire():
    now = 0
    sessions = Sessions(2, lambda: now)
    used = sessions.open("ana", "")
    used.has_queried = True
    later = [sessions.open("ana", "") for _ in range(3)]
    assert sessions.of("ana") == [used, later[-1]]
    now = IDLE_SECONDS
    assert sessions.get(used.id) is used
    now += 1
    assert sessions.of("ana") == [used]


def test_logical_queries(client, gallery, files, urls):
    def matches(*definitions):
        return {urls.index(location) for location in results(client.ask(logical(*definitions)))}

    a, b, c = ([url] for url in urls[:3])
    everything = set(range(len(urls)))
    assert matches(dimension(a + b, 0), dimension(c, 0, name="edge-histogram")) == {0, 1, 2}
    assert matches(dimension(a + b, 0) + dimension(b + c, 0, name="ColorHistogram")) == {1}
    assert matches(dimension(a, 1) + dimension(b, 0, "negative"), dimension(b, 0)) == everything
    assert matches(dimension(a, 1), dimension(b, 0), dimension(b, 0, "negative")) == everything - {1}
    assert matches(dimension(a, 0) + dimension(b, 0, "neutral"), dimension(c, 1, "init")) == {0}
    third = gallery.search(files[0], descriptors="color-layout")[3].distance
    assert len(matches(dimension(a, third + 1e-4, low=1e-4))) == 3


@pytest.mark.parametrize(
    "arguments",
    [(), ("http://[::1]:8000",), (None, "http://a.example/p?f={path}&s=1"), (None, "/{name}/{id}", "{stem}")],
)
def test_every_spelling_of_a_location_is_a_mere_key(client_of, gallery, files, urls, arguments, monkeypatch):
    locations = Locations(*arguments)
    client = client_of(gallery, locations)
    advertised = [locations.image(gallery.item(file)) for file in files]
    results(client.ask(step({advertised[0]: 1})))
    touched = []
    for name in ("stat", "lstat", "readlink"):
        real = getattr(os, name)
        monkeypatch.setattr(
            os, name, lambda path, real=real, **how: touched.append(path) or real(path, **how)
        )
    for url, own in zip(urls, advertised, strict=True):
        for spelling in (own, url, url.replace("//", "//localhost", 1)):
            assert next(iter(results(client.ask(step({spelling: 1}))))) == own
    folder = files[0].parent
    for outside in (
        f"file:{folder}/one",
        f"file:{folder}/one/../0.png",
        f"file://host{files[0]}",
        "file:/%00",
    ):
        assert "not an image of" in client.ask(step({outside: 1}))[0].get("message")
    assert not [path for path in touched if str(folder) in str(path)]


def test_a_file_name_that_is_not_utf8(client_of, library, tmp_path):
    file = draw(tmp_path / "old" / os.fsdecode(b"caf\xe9.png"), 0)
    library.index(file.parent, "color-layout")
    assert results(client_of(library).ask(step({file.as_uri(): 1}))) == {file.as_uri(): 1}


@pytest.mark.parametrize("template", ["http://a.example/{name}", "{id}{size}", "{path}/{name}"])
def test_a_template_must_identify_the_item(template):
    with pytest.raises(InvalidArgumentError):
        Locations(None, template)


def test_a_failing_library_shows_no_path(client_of, library, monkeypatch, caplog):
    monkeypatch.setattr(library, "status", lambda: open("/no/such/index"))  # noqa: SIM115
    assert "index" not in client_of(library).ask("<get-collections/>")[0].get("message")
    assert "/no/such/index" in caplog.text


def test_a_remote_library_gives_the_same_replies(client_of, client, gallery, urls):
    with serving(gallery) as address, vizir.open(f"grpc://{address}") as remote:
        far = client_of(remote)
        body = "<get-collections/><get-algorithms/>" + step({urls[7]: 1, urls[1]: -1})
        body += logical(dimension(urls[:1], 0.5)) + step({"file:/none.png": 1})
        assert list(map(etree.tostring, far.ask(body))) == list(map(etree.tostring, client.ask(body)))
        assert results(far.ask(step())) == dict.fromkeys(urls, 1)


@settings(max_examples=150)
@given(st.data())
def test_any_requests_get_one_reply_each(translator, urls, data):
    text = st.text(st.characters(codec="utf-8", exclude_categories=["Cc", "Cn"]), max_size=8)
    numbers = st.one_of(st.sampled_from(["1", "-1", "0", ""]), st.floats().map(str), st.integers().map(str))
    algorithms = Client(translator).ask("<get-algorithms/>").xpath("//@algorithm-id")
    values = dict.fromkeys(["result-size", "result-cutoff", "rerank-depth", "weight-color-layout"], numbers)
    values |= dict.fromkeys(["session-name", "user-name", "collection", "query-type"], text)
    attributes = st.fixed_dictionaries({}, optional=values | {"algorithm-id": st.sampled_from(algorithms)})
    locations = st.one_of(st.sampled_from(urls), st.sampled_from(urls), text.map("file:/{}".format))
    names = ["query-step"] * 4 + ["configure-session", "rename-session", "get-sessions", "open-session"]
    root = etree.Element("mrml", {"session-id": Client(translator).session})
    for name in data.draw(st.lists(st.sampled_from(names), min_size=1, max_size=3)):
        request = etree.SubElement(root, name, data.draw(attributes))
        etree.SubElement(request, "algorithm", data.draw(attributes))
        listed = etree.SubElement(request, "user-relevance-element-list")
        for location, relevance in data.draw(st.lists(st.tuples(locations, numbers), max_size=4)):
            judgement = {"image-location": location, "user-relevance": relevance}
            etree.SubElement(listed, "user-relevance-element", judgement)
    reply = parsed(translator.reply(etree.tostring(root)))
    assert len(reply) == len(root) and b"Its log" not in etree.tostring(reply)
    for result in reply.iterfind("query-result"):
        assert results(result).keys() <= set(urls)
