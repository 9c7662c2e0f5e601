import pytest

import vizir
from tests.support.mrml import Client
from tests.support.pictures import draw
from vizir_gateway.mrml import Translator

NAMES = ["0.png", "1.png", "2.png", "3.png", "4.png", "a b.png", "a%20b.png", "zoë's \"&<>.png", "one/8.png"]


@pytest.fixture(scope="package")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pictures")
    return [draw(folder / name, seed) for seed, name in enumerate(NAMES)]


@pytest.fixture(scope="package")
def gallery(tmp_path_factory, files):
    with vizir.open(tmp_path_factory.mktemp("library")) as library:
        library.index(files[0].parent)
        library.add_to_collection(files[:3], "Parks & Gärten")
        yield library


@pytest.fixture(scope="package")
def urls(files):
    return [file.as_uri() for file in files]


@pytest.fixture(scope="package")
def translator(gallery):
    return Translator(gallery)


@pytest.fixture(scope="package")
def client_of():
    return lambda *arguments: Client(Translator(*arguments))


@pytest.fixture
def client(translator):
    return Client(translator)
