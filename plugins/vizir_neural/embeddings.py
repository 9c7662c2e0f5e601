"""The descriptors `subject` and `text`."""

import os
import threading
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from vizir.plugin import (
    LONGEST_ROW,
    Array,
    Descriptor,
    Extracted,
    InvalidArgumentError,
    PermissionDeniedError,
    Picture,
)
from vizir_neural import files
from vizir_neural.permitted import DINOV2, SIGLIP, Model, permit, permitted
from vizir_neural.rows import LARGEST, Cosine, quantised
lazy from vizir_neural.network import PLAIN, Network

_loading = threading.Lock()


class Embedding(Descriptor):
    """`model` is a name on the model hub or a folder. Indexing fills in `revision` and `dimensions`."""

    default: ClassVar[Model]
    knows_words: ClassVar[bool] = False

    model: str = ""
    revision: str = ""
    dimensions: int = 0

    dtype = np.int8
    value_range = (-LARGEST, LARGEST)
    measures = (Cosine(),)
    working_size = 512  # A wide picture then still has the 256 rows that models ask for.
    batch_size = 16

    def __post_init__(self) -> None:
        if not 0 <= self.dimensions <= LONGEST_ROW:
            raise InvalidArgumentError(f"{self.name}: dimensions must be at most {LONGEST_ROW}.")
        if not (self.model and (self.model + self.revision).isprintable()):
            raise InvalidArgumentError(f"{self.name}: model must be the name of a model, or a folder.")
        if self.model == self.default.name and self.revision in ("", self.default.revision):
            object.__setattr__(self, "revision", self.default.revision)
            object.__setattr__(self, "dimensions", self.default.dimensions)

    @property
    def label(self) -> str:
        return self.name if self._model == self.default else super().label

    @property
    def length(self) -> int:
        return self.dimensions or self.default.dimensions

    def stands_for(self, held: Descriptor) -> bool:
        if not isinstance(held, type(self)):
            return False
        if self._model == self.default:
            return True
        is_named = held.model in (self.model, _full_path(self.model))
        return is_named and self.revision in ("", held.revision) and self.dimensions in (0, held.dimensions)

    def supersedes(self, held: Descriptor) -> bool:
        if not (isinstance(held, type(self)) and held.model == self.model and held != self):
            return False
        order = {model: position for position, model in enumerate(permitted())}
        return order.get(self._model, -1) > order.get(held._model, len(order))

    def pinned(self, is_trusted: bool) -> Self:
        if self._model == self.default:
            return self
        model = self._fetched() if is_trusted else self._permitted()
        return replace(self, model=model.name, revision=model.revision, dimensions=model.dimensions)

    def lacks(self) -> str:
        return files.what_to_install()

    def prepare(self) -> None:
        self._folder()

    def load(self) -> None:
        self._network()

    def extract_batch(self, pictures: Sequence[Picture], *required: object) -> list[Extracted]:
        return list(quantised(self._network().embed_pictures(pictures)))

    @property
    def _model(self) -> Model:
        return Model(self.model, self.revision, self.dimensions)

    def _network(self) -> Network:
        # The folder is checked each time, since a loaded model still reads its file.
        with _loading:
            return _loaded(self._folder(), self.revision)

    def _folder(self) -> Path:
        if self._permitted() != self._model:
            raise InvalidArgumentError(f"Here {self.label} must be spelled with its revision and dimensions.")
        files.check_installed()
        return files.folder_of(self._model, self.knows_words)

    def _permitted(self) -> Model:
        """The same answer for any other name, so that it tells nothing about this machine's folders."""
        for model in reversed(permitted()):
            is_same = self.revision in ("", model.revision) and self.dimensions in (0, model.dimensions)
            if model.name == self.model and is_same:
                return model
        choice = f"{self.name}(model={self.model!r}, revision={self.revision!r})".replace(", revision=''", "")
        raise PermissionDeniedError(
            f"The model {self.model} has not been chosen on the machine that would run it. "
            f'To allow it, run there: vizir describe PICTURE -d "{choice}"'
        )

    def _fetched(self) -> Model:
        files.check_installed()
        is_folder = self.model.startswith((".", "~", "/")) or os.path.isdir(self.model)
        name = _full_path(self.model) if is_folder else self.model
        folder, revision = files.current(name, self.revision, self.knows_words)
        if is_folder and self.revision not in ("", revision):
            raise InvalidArgumentError(f"The files in {name} are not those of revision {self.revision}.")
        model = _measured(name, folder, revision, self.knows_words)
        permit(model)
        return model


class Subject(Embedding):
    """What a picture shows, as a neural network sees it. It needs the extra `neural`."""

    name = "subject"
    default = DINOV2
    model: str = DINOV2.name
    typical_difference = 0.135


class Text(Embedding):
    """What a picture shows, in a space that words share. It needs the extra `neural`."""

    name = "text"
    default = SIGLIP
    knows_words = True
    text_lies_apart = True
    model: str = SIGLIP.name
    typical_difference = 0.1

    def extract_text(self, text: str) -> Array:
        row: Array = quantised(self._network().embed_text(text))[0]
        return row


@lru_cache(maxsize=4)
def _loaded(folder: Path, revision: str) -> Network:
    return Network(folder)


@cache
def _measured(name: str, folder: Path, revision: str, with_words: bool) -> Model:
    """One trial picture shows that the model works, and how long its rows are."""
    network = Network(folder, PLAIN)
    if with_words and not network.knows_words:
        raise InvalidArgumentError(f"The model {name} does not embed words.")
    if (dimensions := network.dimensions()) > LONGEST_ROW:
        raise InvalidArgumentError(f"The model {name} gives more than {LONGEST_ROW} numbers a picture.")
    return Model(name, revision, dimensions)


def _full_path(name: str) -> str:
    return os.path.abspath(os.path.expanduser(name))
