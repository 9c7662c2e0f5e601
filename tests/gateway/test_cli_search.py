import json

import pytest

import vizir as api
from tests.support.command import vizir, vizir_json


@pytest.fixture
def indexed(photos, default_library, monkeypatch):
    monkeypatch.chdir(photos)
    with api.open(default_library) as library:
        library.index(photos, ["color-layout", "edge-histogram"])
        yield library


def ranking(hits):
    return [(hit["id"], hit["distance"]) if isinstance(hit, dict) else (hit.id, hit.distance) for hit in hits]


def test_feedback_matches_the_api_and_the_sheet_marks_negatives(indexed, tmp_path):
    sheet = tmp_path / "hits.html"

    hits = vizir_json(
        "search", "00.png", "01.png", "--unlike", "02.png", "--neutral", "03.png", "--html", sheet
    )

    assert ranking(hits) == ranking(indexed.search(["00.png", "01.png"], unlike="02.png", neutral="03.png"))
    assert sheet.read_text().count("<b>Unlike</b>") == sheet.read_text().count("<b>Neutral</b>") == 1


def test_a_printed_query_holds_every_option_and_runs_again(indexed):
    options = "00.png 01.png --weight 01.png=3 --only 00.png=color-layout --crop 01.png=0,0,40,40 -k 5"
    options += " --model merge --transform exponential --rerank-depth 8 --no-shortcuts --print-query"
    examples = [
        indexed.example("00.png", descriptors="color-layout"),
        indexed.example("01.png", weight=3, crop=(0, 0, 40, 40)),
    ]
    expected = indexed.query(examples, 5, model="merge", transform="exponential", rerank=8, shortcuts=False)

    printed = vizir("search", *options.split()).stdout

    assert api.Query.from_json(printed) == expected
    assert ranking(vizir_json("search", "--query", "-", input=printed)) == ranking(indexed.run(expected))


def test_a_condition_selects_by_the_coordinates_that_are_shown(indexed):
    def distances(example, name):
        return {hit.id: hit.coordinates[name] for hit in indexed.search(example, coordinates=True)}

    layout, edges = distances("00.png", "color-layout"), distances("01.png", "edge-histogram")
    near, far = sorted(layout.values())[8], sorted(edges.values())[4]
    text = f"color-layout <= {near} AND not edge-histogram to 01.png < {far}"

    explained = vizir_json("search", "00.png", "--all", "--if", text, "--explain", "--coordinates")

    assert {hit["id"]: hit["coordinates"]["color-layout"] for hit in explained["hits"]} == {
        id: distance for id, distance in layout.items() if distance <= near and edges[id] >= far
    }
    assert explained["steps"]
    assert "edge-histogram to #2" in explained["condition"]


def test_a_converted_result_holds_exactly_the_merged_result(indexed):
    text = vizir("search", "00.png", "-k", 5, "--to-expression").stdout

    assert ranking(vizir_json("search", "00.png", "--all", "--if", text)) == ranking(
        indexed.search("00.png", 5)
    )


def test_cubes_hold_the_positives_and_not_the_negative(indexed):
    done = vizir("search", "00.png", "01.png", "--unlike", "02.png", "--model", "cubes", "--explain")

    hits, plan = done.stdout.split("\n\n")
    assert [name in hits for name in ("00.png", "01.png", "02.png")] == [True, True, False]
    assert plan.startswith("Condition: ")


def test_each_example_gets_a_result_of_its_own(indexed):
    batch = vizir_json("search", "00.png", "01.png", "--each", "-k", 3)

    assert [(result["example"], ranking(result["hits"])) for result in batch] == [
        (name, ranking(indexed.search(name, 3))) for name in ("00.png", "01.png")
    ]


def test_a_folder_gains_the_descriptors_that_a_condition_needs(photos):
    hits = vizir_json(
        "search", "00.png", "--in", ".", "-d", "test-mean", "--if", "color-layout > 0", cwd=photos
    )

    assert len(hits) == 11


def test_calibrating_gives_a_new_version(indexed):
    before = indexed.calibrate()

    assert json.loads(vizir("calibrate", "--json").stdout) == {"version": before + 1}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("00.png --if color-layout<=20", "  color-layout<=20\n                ^\n"),
        ("00.png --weight 01.png=2", "one of the examples"),
        ("00.png --weight 00.png=heavy", "Cannot read the weight"),
        ("00.png --all -k 0", "cannot be combined"),
        ("00.png --query query.json", "--query cannot be combined with IMAGE"),
        ("--query 00.png", "Not valid JSON"),
    ],
)
def test_bad_input_gets_a_message(photos, arguments, message):
    assert message in vizir("search", *arguments.split(), code=1, cwd=photos).stderr


def test_words_need_no_descriptor_option(indexed, photos):
    indexed.index(photos / "00.png", "test-apart")

    assert len(vizir_json("search", "--text", "red")) == 1
    hits = vizir_json("search", "--text", "red", "--in", photos)
    assert len(hits) == len(indexed)
    assert ranking(hits) == ranking(indexed.search(text="red"))
