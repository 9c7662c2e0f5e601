import vizir

ROUTE = "/api/descriptions/xml"


def test_descriptions_go_out_and_come_back_marked(served):
    item = served.library.item(served.photos / "0.png")
    reply = served.http.get(f"/api/items/{item.id}/descriptions/xml")
    assert reply.headers["content-type"] == "application/xml"
    assert served.json("/api/status")["computed_elsewhere"] == 0

    refused = served.http.post(ROUTE, content=reply.content)
    added = served.http.post(ROUTE, content=reply.content, params={"name": "copy"})

    assert (refused.status_code, "keeps its own values" in refused.text) == (400, True)
    assert added.json() == {"names": ["copy"]}
    assert served.json("/api/status")["computed_elsewhere"] == 1
    copy, own = (served.library.descriptions(each)["edge-histogram"] for each in ("copy", item))
    assert copy.values.tolist() == own.values.tolist()
    assert served.json("/api/remove", {"items": ["copy"]}) == {"items": 1}


def test_a_bad_or_nameless_document_adds_nothing(served):
    nameless = vizir.to_xml(vizir.describe(served.photos / "0.png", "color-layout"))

    assert "give a name" in served.http.post(ROUTE, content=nameless).json()["error"]["message"]
    for content in (b"", nameless[:-20], b'<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'):
        assert served.http.post(ROUTE, content=content, params={"name": "bad"}).status_code == 400
    assert served.json("/api/status")["computed_elsewhere"] == 0


def test_an_item_without_mpeg7_descriptions_has_no_xml(served):
    served.json(
        "/api/descriptions", {"names": ["tones"], "descriptions": {"brightness-histogram": [[1] * 32]}}
    )
    (id,) = served.json("/api/ids", {"items": ["tones"]})

    error = served.json(f"/api/items/{id}/descriptions/xml", status=404)["error"]

    assert "MPEG-7" in error["message"]
    served.json("/api/remove", {"items": ["tones"]})
