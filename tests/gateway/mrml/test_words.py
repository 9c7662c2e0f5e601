import pytest

import vizir
from tests.support.mrml import results, step


@pytest.fixture(scope="module")
def worded(tmp_path_factory, files):
    with vizir.open(tmp_path_factory.mktemp("worded")) as library:
        library.index(files[:5], ["color-layout", "test-apart"])
        yield library


def as_results(hits):
    return {f"file://{hit.path}": pytest.approx(1 - hit.distance, abs=1e-6) for hit in hits}


def test_a_query_step_takes_words_beside_its_examples(worded, client_of, files, urls):
    client = client_of(worded)
    assert results(client.ask(step({}, 'query-text="red"'))) == as_results(worded.search(text="red"))
    assert results(client.ask(step({urls[0]: 1, urls[1]: -1}, 'query-text="red"'))) == as_results(
        worded.search(files[0], text="red", unlike=files[1])
    )


def test_words_are_a_property_of_the_algorithms_that_take_them(worded, client_of):
    client = client_of(worded)
    listed = client.ask("<get-algorithms/>")
    assert listed.xpath("//algorithm[.//*[@send-name='query-text']]/@algorithm-id") == [
        "descriptor-test-apart"
    ]
    chosen = '<algorithm algorithm-id="descriptor-test-apart" query-text="blue"/>'
    client.ask(f"<configure-session>{chosen}</configure-session>")
    assert results(client.ask(step())) == as_results(worded.search(text="blue"))


def test_a_library_without_words_says_so(client):
    assert "-d text" in client.ask(step({}, 'query-text="red"')).find("error").get("message")
