"""With PyTorch: the two real models, and a tiny one in a folder."""

import json
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import numpy as np
import pytest
from PIL import Image

import vizir
from tests.support import command
from tests.support.gateway import serving
from tests.support.mesh import Mesh
from tests.support.pictures import pixels
from tests.support.processes import output_of, wait_until
from vizir.descriptors.catalogue import find_descriptor
from vizir.plugin import Picture
from vizir_neural import files
from vizir_neural.permitted import DINOV2, permit
from vizir_neural.rows import quantised

pytestmark = [
    pytest.mark.xdist_group("neural"),
    pytest.mark.skipif(not (os.environ.get("CI") or find_spec("torch")), reason="needs the extra neural"),
]


def ready(name):
    try:
        (descriptor := find_descriptor(name)).prepare()
    except vizir.NotReadyError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return descriptor


def cosines(first, second):
    first, second = np.asarray(first, float), np.asarray(second, float)
    return (first * second).sum(-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1)


def save_tiny(folder, seed=0):
    """A classifier, whose file has no weights for the pooler."""
    import torch
    from transformers import ViTConfig, ViTForImageClassification

    torch.manual_seed(seed)
    sizes = {"hidden_size": 24, "intermediate_size": 24, "image_size": 32, "patch_size": 8}
    config = ViTConfig(num_hidden_layers=1, num_attention_heads=2, initializer_range=0.2, **sizes)
    ViTForImageClassification(config).save_pretrained(folder)
    settings = {"image_processor_type": "ViTImageProcessor", "size": {"height": 32, "width": 32}}
    (folder / "preprocessor_config.json").write_text(json.dumps(settings))


@pytest.fixture
def tiny(tmp_path):
    save_tiny(tmp_path / "tiny")
    return tmp_path / "tiny"


def test_subject_agrees_with_plain_transformers():
    import torch
    from transformers import AutoModel
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    subject, folder = ready("subject"), files.folder_of(DINOV2, with_words=False)
    pictures = [pixels(0, (384, 256)), pixels(1, (200, 500)), pixels(2, (1, 1))]
    inputs = AutoImageProcessor.from_pretrained(folder)(
        list(map(Image.fromarray, pictures)), return_tensors="pt"
    )
    with torch.no_grad():
        expected = quantised(AutoModel.from_pretrained(folder)(**inputs).pooler_output.numpy())
    rows = subject.extract_batch([*map(Picture, pictures), Picture(np.zeros((1, 20_000, 3), np.uint8))])
    assert cosines(rows[:3], expected).min() > 0.995 > cosines(expected[0], expected[1])


def test_words_find_their_picture():
    text, colours = ready("text"), {"red": (220, 0, 0), "green": (0, 180, 0), "blue": (0, 0, 220)}
    rows = text.extract_batch([Picture(np.full((64, 64, 3), rgb, np.uint8)) for rgb in colours.values()])
    assert [cosines(rows, text.extract_text(f"plain {name}")).argmax() for name in colours] == [0, 1, 2]
    assert (text.extract_text("Plain, RED!") == text.extract_text("plain red")).all()
    assert text.extract_text("red 巴士 " * 1000).any()


def test_a_real_model_through_the_mesh(tmp_path, photos, tiny):
    ready("subject")
    Image.open(photos / "03.png").save(copy := tmp_path / "copy.jpg", quality=95)
    with (
        Mesh(tmp_path / "mesh", peers=1, replicas=1, evaluation=False) as mesh,
        vizir.open(mesh.address) as library,
    ):
        with pytest.raises(vizir.PermissionDeniedError, match="has not been chosen"):
            library.index(photos, descriptors=f"subject(model={str(tiny)!r})")
        assert library.index(sorted(photos.iterdir())[:4], descriptors="subject").added == 4
        assert library.search(copy, 1, descriptors="subject")[0].path.endswith("03.png")

        # What an extractor lacks fails the job once, and no file.
        permit(DINOV2._replace(name=(absent := str(tmp_path / "absent"))))
        with pytest.raises(vizir.VizirError, match="failed: There is no folder"):
            library.index(photos, descriptors=f"subject(model={absent!r})")
        assert not library.problems()


def test_a_folder_is_pinned_reused_and_watched(library, photos, tiny, tmp_path, monkeypatch):
    def held():
        return [descriptor.name for descriptor in library.status().descriptors]

    def best(descriptors="subject"):
        return os.path.basename(library.search(copy, 1, descriptors=descriptors)[0].path)

    Image.open(photos / "03.png").save(copy := tmp_path / "copy.bmp")
    monkeypatch.chdir(tmp_path)
    assert library.index(photos, descriptors="subject(model='tiny')", workers=1).added == 12
    (first,) = held()
    assert str(tiny) in first and "dimensions=24" in first
    assert best() == best("subject(model='tiny')") == "03.png"
    assert library.index(photos, descriptors="subject").unchanged == 12 and held() == [first]

    shutil.copytree(tiny, original := tmp_path / "original")
    save_tiny(tiny, seed=1)
    with pytest.raises(vizir.NotReadyError, match="have changed"):
        library.index(photos, descriptors="subject")
    with pytest.raises(vizir.NotReadyError, match="have changed"):
        best()
    assert library.index(photos, descriptors="subject(model='tiny')", workers=1).updated == 12
    assert len(held()) == 2
    assert best() == best(None) == "03.png"
    assert library.index(photos, descriptors="subject").unchanged == 12

    shutil.copytree(original, tiny, dirs_exist_ok=True)
    assert library.index(photos, descriptors="subject(model='tiny')").unchanged == 12
    assert library.index(photos, descriptors="subject").unchanged == 12


def test_unfit_models_are_refused(tiny, tmp_path):
    def refusal(name="subject", model=tiny):
        with pytest.raises(vizir.VizirError) as raised:
            vizir.describe(pixels(0), name, model=str(model))
        return str(raised.value)

    assert "no folder" in refusal(model=tmp_path / "absent")
    assert "neither a folder nor" in refusal(model="not a name")
    assert "lacks tokenizer.json" in refusal("text")
    config = json.loads((tiny / "config.json").read_text())
    (tiny / "config.json").write_text(json.dumps(config | {"num_hidden_layers": 2}))
    assert "lacks weights" in refusal()

    (tiny / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"model_type": "own", "auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    (tiny / "config.json").write_text(json.dumps(config | own))
    assert "custom code" in refusal() and not (tmp_path / "ran").exists()

    (tiny / "model.safetensors").rename(tiny / "pytorch_model.bin")
    assert "Pickled weights" in refusal()


def test_a_request_cannot_choose_a_model(photos, tiny, tmp_path):
    with serving(tmp_path / "served", "--root", photos) as gateway:
        body = {"path": str(photos), "descriptors": f"subject(model={str(tiny)!r})"}
        job = f"/api/jobs/{gateway.json('/api/jobs', body)['id']}"
        wait_until(lambda: gateway.json(job)["state"] != "running")
        assert "has not been chosen" in gateway.json(job)["error"]


def test_numbers_that_overflow_are_computed_again_in_float32(tiny):
    import torch
    from safetensors.torch import load_file, save_file

    from vizir_neural.network import PLAIN, Network

    weights = {name: weight * 1000 for name, weight in load_file(tiny / "model.safetensors").items()}
    save_file(weights, tiny / "model.safetensors")
    network = Network(tiny, ("cpu", torch.float16))
    assert np.isfinite(network.embed_pictures([Picture(pixels(0))])).all() and network.place == PLAIN


def test_without_the_extra_one_message_says_what_to_install(photos, tmp_path):
    code = """
sys.modules["torch"] = sys.modules["transformers"] = None
library = vizir.open(arguments[0])
try:
    library.index(arguments[1], descriptors=["default", "subject"])
except vizir.NotReadyError as error:
    print(error)
print(library.index(arguments[1]).added, len(library.problems()))
"""
    message, counts = output_of(code, tmp_path / "library", photos).splitlines()
    assert "pip install 'vizir-retrieval[neural]'" in message and counts == "12 0"


def test_the_hub_is_asked_only_for_a_model_that_is_missing(photos, tmp_path):
    ready("subject")
    asked = []

    class EmptyHub(BaseHTTPRequestHandler):
        def send_error(self, *_):
            asked.append(self.path)
            super().send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        environment = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HF_HUB_OFFLINE": "0",
        }
        command.vizir("describe", photos / "00.png", "-d", "subject", env=environment)
        assert not asked
        environment["HF_HUB_CACHE"] = str(tmp_path / "cache")
        said = command.vizir("index", photos, "-d", "subject", code=1, env=environment).stderr
        hub.shutdown()
    assert asked and "Downloading the model" in said and said.count("cannot be downloaded") == 1

    said = command.vizir(
        "index", photos, "-d", "text", code=1, env=environment | {"HF_HUB_OFFLINE": "1"}
    ).stderr
    assert said.count("cannot be downloaded") == 1
