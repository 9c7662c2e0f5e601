"""How often a sketch finds its picture. Simulated sketches are rendered by the page's code."""

import base64
from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import cv2
import numpy as np

import vizir
from benchmarks.support.browser import chromium
from benchmarks.support.datasets import dataset, demo_collection, indexed
from benchmarks.support.table import Options, Row
from vizir.arrays import Array

_SIZE = (600, 400)
_SKETCHES = 50
_RENDER = """async drawn => {
  const { blank } = await import("/sketch/drawing.js");
  const { partsOf } = await import("/sketch/parts.js");
  const layers = await Promise.all(Object.entries(drawn).map(async ([kind, png]) => {
    const paint = blank();
    paint.drawImage(await createImageBitmap(new Blob([Uint8Array.fromBase64(png)])), 0, 0);
    return { kind, paint, visible: true };
  }));
  const encode = async part => [(await part.blob.bytes()).toBase64(), part.descriptors, part.weight];
  return Promise.all((await partsOf(layers, null)).map(encode));
}"""


def measure(_: Options) -> Iterator[Row]:
    web = Path(str(files("vizir_gateway") / "web"))
    with chromium() as browser:
        page = browser.new_page()
        page.route("**/*", lambda route: route.fulfill(path=web / urlsplit(route.request.url).path[1:]))
        page.goto("http://localhost/sketch/parts.js")
        yield from _rows("Demo collection", demo_collection(), page)
        yield from _rows("corel1k", dataset("corel1k"), page)


def _rows(name: str, folder: Path, page: Any) -> Iterator[Row]:
    random, pictures = np.random.default_rng(1), sorted(folder.glob("*/*"))
    scores = defaultdict(list)
    with vizir.open(indexed(folder)) as library:
        for picture in pictures[:: len(pictures) // _SKETCHES]:
            seen = _misplaced(picture, random)
            layers = {"color": _colors(seen, random), "line": _lines(seen)}
            drawn = {
                kind: base64.b64encode(cv2.imencode(".png", layer)[1].tobytes()).decode()
                for kind, layer in layers.items()
            }
            color, line = (
                library.example(base64.b64decode(png), descriptors=descriptors, weight=weight)
                for png, descriptors, weight in page.evaluate(_RENDER, drawn)
            )
            queries = {"colour": [color], "lines": [line], "both": [color, line]}
            queries["both, as a plain picture"] = [library.example(_on_white(*layers.values()))]
            for what, examples in queries.items():
                hits = [Path(hit.path or "") for hit in library.search(examples, k=10)]
                scores[what].append(
                    (picture in hits, np.mean([hit.parent == picture.parent for hit in hits]))
                )
    for what, pairs in scores.items():
        found, precision = np.array(pairs).mean(axis=0)
        yield Row(f"Sketch of {name}: {what}", 100 * found, "% in the top 10", detail=f"P@10 {precision:.2f}")


def _misplaced(picture: Path, random: np.random.Generator) -> Array:
    pixels = cv2.imread(picture)
    assert pixels is not None
    move = cv2.getRotationMatrix2D((300, 200), random.normal(0, 3), random.uniform(0.9, 1.1))
    move[:, 2] = move[:, 2] + random.normal(0, 15, 2)
    resized = cv2.resize(pixels, _SIZE, interpolation=cv2.INTER_AREA)
    return cv2.warpAffine(resized, move, _SIZE, borderMode=cv2.BORDER_REPLICATE)


def _colors(seen: Array, random: np.random.Generator) -> Array:
    """Five inexact colours, in patches that cover half of the paper."""
    cv2.setRNGSeed(0)
    cells = cv2.resize(seen, (48, 32), interpolation=cv2.INTER_AREA).reshape(-1, 3).astype(np.float32)
    _, labels, centres = cv2.kmeans(cells, 5, np.empty(0), (3, 10, 1), 1, cv2.KMEANS_PP_CENTERS)
    palette = np.clip(centres + random.normal(0, 14, centres.shape), 0, 255)
    areas = cv2.resize(labels.reshape(32, 48).astype(np.uint8), _SIZE, interpolation=cv2.INTER_NEAREST)
    patches = cv2.resize(random.normal(size=(6, 9)), _SIZE, interpolation=cv2.INTER_CUBIC)
    painted = 255 * (patches > np.median(patches))
    return np.dstack([palette[cv2.medianBlur(areas, 31).astype(int)], painted]).astype(np.uint8)


def _lines(seen: Array) -> Array:
    """The twenty longest contours, simplified."""
    edges = cv2.Canny(cv2.GaussianBlur(seen, (0, 0), 3), 20, 55)
    contours = sorted(cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0], key=len)[-20:]
    layer = np.zeros((*edges.shape, 4), np.uint8)
    cv2.polylines(layer, [cv2.approxPolyDP(each, 5, False) for each in contours], False, (17, 17, 17, 255), 6)
    return layer


def _on_white(*layers: Array) -> bytes:
    paper = np.full_like(layers[0][..., :3], 255)
    for layer in layers:
        paper = np.where(layer[..., 3:] > 0, layer[..., :3], paper)
    return cv2.imencode(".png", paper)[1].tobytes()
