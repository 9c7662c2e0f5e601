"""A loaded model. This is the only module that imports PyTorch."""

import json
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from tokenizers import Tokenizer
from transformers import AutoModel
from transformers.models.auto.image_processing_auto import AutoImageProcessor
from transformers.utils import logging

from vizir.plugin import Array, InvalidArgumentError, Picture

_LOCAL: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_LONGEST_SHAPE = 8  # Times the short side. Enlarging a thinner picture would take gigabytes.
_PICTURES_A_THREAD = 4  # Larger batches are slower on a processor.
_SPARE_GPU_BYTES = 2**30  # For the batches of the processes that are already there.

Place = tuple[str, torch.dtype]
PLAIN: Place = "cpu", torch.float32


def best_place() -> Place:
    # Each process has its own copy, so late workers may find the card full.
    with suppress(RuntimeError):
        if torch.cuda.is_available() and torch.cuda.mem_get_info()[0] > _SPARE_GPU_BYTES:
            return "cuda", torch.float16
    if torch.backends.mps.is_available():
        return "mps", torch.float16
    return _processor()


def _processor() -> Place:
    """Without instructions for it, bfloat16 is slower than float32."""
    abilities = torch.cpu.get_capabilities()
    is_faster = abilities.get("avx512_bf16") or abilities.get("amx_bf16")
    return ("cpu", torch.bfloat16) if is_faster else PLAIN


class Network:
    """Threads may share one. They take turns, since one call already uses every core that it may."""

    def __init__(self, folder: Path, place: Place | None = None) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._load(place or best_place())

    @property
    def knows_words(self) -> bool:
        return hasattr(self._model, "get_text_features") and hasattr(self._model, "get_image_features")

    def dimensions(self) -> int:
        try:
            return int(self.embed_pictures([Picture(np.zeros((64, 64, 3), np.uint8))]).shape[1])
        except (RuntimeError, ValueError, TypeError, AttributeError) as error:
            raise InvalidArgumentError(f"The model in {self._folder} embeds no pictures: {error}") from error

    def embed_pictures(self, pictures: Sequence[Picture]) -> Array:
        pixels = [self._pixels(picture) for picture in pictures]
        size = _PICTURES_A_THREAD * torch.get_num_threads() if self.place[0] == "cpu" else len(pixels)
        if len({each.shape for each in pixels}) > 1:
            size = 1
        batches = (torch.cat(pixels[start : start + size]) for start in range(0, len(pixels), size))
        return np.concatenate([self._run(self._of_pixels, batch) for batch in batches])

    def embed_text(self, text: str) -> Array:
        return self._run(self._of_tokens, torch.tensor([self._tokenizer.encode(text).ids]))

    def _load(self, place: Place) -> None:
        try:
            with _quietly():
                self._preprocess = AutoImageProcessor.from_pretrained(self._folder, backend="pil", **_LOCAL)
                self._model, report = AutoModel.from_pretrained(
                    self._folder,
                    use_safetensors=True,
                    dtype=torch.float32,
                    output_loading_info=True,
                    **_LOCAL,
                )
        except Exception as error:
            reason = str(error).strip().partition("\n")[0][:300]
            raise InvalidArgumentError(f"Cannot load the model in {self._folder}: {reason}") from error
        # What a file lacks is filled with random numbers. A classifier's file often lacks the pooler.
        self._has_pooler = not report["missing_keys"]
        if lacking := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise InvalidArgumentError(f"The model in {self._folder} lacks weights, such as {lacking[0]}.")
        self.place = place
        self._placed: set[bool] = set()

    def _run(self, forward: Callable[[torch.Tensor], torch.Tensor], inputs: torch.Tensor) -> Array:
        """A full card gives way to the processor, and numbers that overflow to float32."""
        with self._lock:
            while True:
                try:
                    with torch.no_grad():
                        embeddings: Array = forward(inputs).flatten(1).float().cpu().numpy()
                except RuntimeError:
                    if self.place[0] == "cpu":
                        raise
                    self._load(_processor())
                    torch.cuda.empty_cache()
                    continue
                if np.isfinite(embeddings).all():
                    return embeddings
                if self.place[1] == torch.float32:
                    raise InvalidArgumentError(
                        f"The model in {self._folder} gives values that are not finite."
                    )
                self._load((self.place[0], torch.float32))

    def _tower(self, of_words: bool) -> Any:
        """The half of a model that is not used stays on disk."""
        if of_words not in self._placed:
            for name, part in self._model.named_children() if self.knows_words else [("", self._model)]:
                if name.startswith("text") == of_words:
                    part.to(*self.place)
            self._placed.add(of_words)
        return self._model

    def _of_pixels(self, pixels: torch.Tensor) -> Any:
        model = self._tower(of_words=False)
        output = getattr(model, "get_image_features", model)(pixel_values=pixels.to(*self.place))
        if self._has_pooler and getattr(output, "pooler_output", None) is not None:
            return output.pooler_output
        states = output.last_hidden_state
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))

    def _of_tokens(self, tokens: torch.Tensor) -> Any:
        return self._tower(of_words=True).get_text_features(input_ids=tokens.to(self.place[0])).pooler_output

    def _pixels(self, picture: Picture) -> torch.Tensor:
        rgb = picture.rgb
        if self._preprocess.size.get("shortest_edge"):
            longest = _LONGEST_SHAPE * min(rgb.shape[:2])
            top, left = (max(side - longest, 0) // 2 for side in rgb.shape[:2])
            rgb = rgb[top : top + longest, left : left + longest]
        pixels: torch.Tensor = self._preprocess(Image.fromarray(rgb), return_tensors="pt")["pixel_values"]
        return pixels

    @cached_property
    def _tokenizer(self) -> Any:
        """Texts are padded to the full length, as SigLIP was trained. CLIP ignores the padding."""
        tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json"))
        padding = json.loads((self._folder / "tokenizer_config.json").read_bytes())["pad_token"]
        padding = padding["content"] if isinstance(padding, dict) else padding
        length = self._model.config.text_config.max_position_embeddings
        tokenizer.enable_truncation(length)
        tokenizer.enable_padding(length=length, pad_id=tokenizer.token_to_id(padding), pad_token=padding)
        return tokenizer


@contextmanager
def _quietly() -> Iterator[None]:
    verbosity = logging.get_verbosity()
    logging.set_verbosity(logging.ERROR)
    hook = logging.set_tqdm_hook(
        lambda bar, arguments, options: bar(*arguments, **options | {"disable": True})
    )
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)
