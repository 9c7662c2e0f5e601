"""Finds a model's files, in a folder or the model hub's cache, and downloads those that are missing."""

import hashlib
import json
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

lazy from huggingface_hub import snapshot_download, try_to_load_from_cache
lazy from huggingface_hub.errors import HFValidationError

from vizir.plugin import InvalidArgumentError, NotFoundError, NotReadyError, waiting_for
from vizir_neural.permitted import Model

_PACKAGES = ("torch", "transformers")
_SETTINGS = ("config.json", "preprocessor_config.json")
_WEIGHTS, _SHARDS = "model.safetensors", "model.safetensors.index.json"
_TOKENIZER = ("tokenizer.json", "tokenizer_config.json")
# Never code or pickles.
_PATTERNS = (*_SETTINGS, *_TOKENIZER, _WEIGHTS, _SHARDS, "model-*-of-*.safetensors")


def what_to_install() -> str:
    missing = " and ".join(package for package in _PACKAGES if not find_spec(package))
    return missing and f"subject and text need {missing}. Run: pip install 'vizir-retrieval[neural]'"


def check_installed() -> None:
    if message := what_to_install():
        raise NotReadyError(message)


def current(name: str, revision: str, with_words: bool) -> tuple[Path, str]:
    """The folder and the exact revision that a name stands for now."""
    if Path(name).is_absolute():
        return _complete(name, Path(name), with_words), _digest(Path(name))
    folder = _from_hub(name, revision or "main", with_words)
    return folder, folder.name


def folder_of(model: Model, with_words: bool) -> Path:
    """The folder that has exactly these weights."""
    folder, revision = current(model.name, model.revision, with_words)
    if revision != model.revision:
        raise NotReadyError(
            f"The files in {model.name} have changed since the library was indexed. "
            "Put them back, or index again and name the folder: "
            f'-d "{"text" if with_words else "subject"}(model={model.name!r})"'
        )
    return folder


def _from_hub(name: str, revision: str, with_words: bool) -> Path:
    try:
        cached = try_to_load_from_cache(name, _SETTINGS[0], revision=revision)
        if isinstance(cached, str) and not _lacking(Path(cached).parent, with_words):
            return Path(cached).parent
        with waiting_for(f"Downloading the model {name}"):
            folder = snapshot_download(name, revision=revision, allow_patterns=list(_PATTERNS))
    except HFValidationError:
        raise InvalidArgumentError(f"{name!r:.200} is neither a folder nor the name of a model.") from None
    except Exception as error:  # The hub's client passes on those of its HTTP library.
        reason = str(error).strip().partition("\n")[0][:200]
        raise NotReadyError(
            f"The model {name} is not on this machine and cannot be downloaded. Check its name and the "
            f"connection, or copy it into a folder and give that as the model. ({reason})"
        ) from error
    return _complete(name, Path(folder), with_words)


def _complete(name: str, folder: Path, with_words: bool) -> Path:
    if not folder.is_dir():
        raise NotFoundError(f"There is no folder {name}.")
    lacking = _lacking(folder, with_words)
    if lacking == [_WEIGHTS]:
        raise InvalidArgumentError(
            f"The model {name} has no {_WEIGHTS}. Pickled weights (.bin, .pt) can run code, so they are "
            "never loaded. Convert them to safetensors."
        )
    if lacking:
        kind = "pictures and words" if with_words else "pictures"
        raise InvalidArgumentError(f"{name} is not a whole model of {kind}: it lacks {', '.join(lacking)}.")
    return folder


def _lacking(folder: Path, with_words: bool) -> list[str]:
    weights = [_WEIGHTS]
    if not (folder / _WEIGHTS).is_file() and (folder / _SHARDS).is_file():
        try:
            weights = sorted(set(json.loads((folder / _SHARDS).read_bytes())["weight_map"].values()))
        except ValueError, LookupError, TypeError, AttributeError:
            raise InvalidArgumentError(f"{folder / _SHARDS} is damaged.") from None
        if not all(Path(shard).match(_PATTERNS[-1]) and Path(shard).name == shard for shard in weights):
            raise InvalidArgumentError(f"{folder / _SHARDS} names other files than {_PATTERNS[-1]}.")
    needed = [*_SETTINGS, *weights, *(_TOKENIZER if with_words else ())]
    return [name for name in needed if not (folder / name).is_file()]


def _digest(folder: Path) -> str:
    """Of every file that the rows depend on."""
    digest = hashlib.sha256()
    for path in sorted(path for pattern in _PATTERNS for path in folder.glob(pattern)):
        try:
            status = path.stat()
            digest.update(path.name.encode() + _hash(path, status.st_ino, status.st_size, status.st_ctime_ns))
        except OSError as error:
            raise NotReadyError(f"Cannot read {path}: {error.strerror}.") from error
    return digest.hexdigest()[:40]


@lru_cache(maxsize=256)
def _hash(path: Path, *signs_of_change: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()
