"""Examples, with what --weight, --only and --crop say about each."""

from collections.abc import Callable
from typing import Any

from vizir.errors import InvalidArgumentError
from vizir.search.choice_text import separated
lazy from vizir import Example, Library


def examples_from(
    library: Library,
    like: list[str],
    others: list[str],
    weights: list[str],
    only: list[str],
    crops: list[str],
) -> dict[str, Example]:
    common = [("crop", _box(crop)) for crop in crops if "=" not in crop]
    settings: dict[str, dict[str, Any]] = {source: {} for source in others}
    settings |= {source: dict(common) for source in like}
    readers: list[tuple[str, str, list[str], Callable[[str], object]]] = [
        ("--weight", "weight", weights, _weight),
        ("--only", "descriptors", only, lambda names: separated([names])),
        ("--crop", "crop", [crop for crop in crops if "=" in crop], _box),
    ]
    for flag, keyword, options, read in readers:
        for option in options:
            # Both a file's name and a descriptor's parameters may hold "=".
            source = max((name for name in settings if option.startswith(f"{name}=")), key=len, default=None)
            if source is None:
                raise InvalidArgumentError(
                    f"{flag} takes one of the examples, as you wrote it, then = and a value, not {option!r}."
                )
            settings[source][keyword] = read(option[len(source) + 1 :])
    return {source: library.example(source, **keywords) for source, keywords in settings.items()}


def _weight(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InvalidArgumentError(f"Cannot read the weight {text!r}. Write it like a.jpg=0.5.") from None


def _box(crop: str) -> tuple[int, int, int, int]:
    try:
        left, top, right, bottom = map(int, crop.replace(",", " ").split())
    except ValueError:
        raise InvalidArgumentError(
            f"--crop takes four numbers of pixels, such as 0,0,200,100, not {crop!r}."
        ) from None
    return left, top, right, bottom
