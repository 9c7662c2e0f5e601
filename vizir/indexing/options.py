"""The settings of an indexing job."""

from msgspec import Struct

from vizir.errors import InvalidArgumentError
from vizir.search.query import whole_number

DEFAULT_TIMEOUT = 60.0
MOST_WORKERS = 1024
_LONGEST_PATTERN = 1000  # Reading one can take quadratic time, and every later run reads it again.


class IndexOptions(Struct, frozen=True, omit_defaults=True):
    """`Library.index` explains them."""

    descriptors: dict[str, float] | None = None
    collection: str | None = None
    exclude: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    retry: bool = False
    workers: int | None = None
    timeout: float = DEFAULT_TIMEOUT
    max_pixels: int | None = None
    links_within: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.workers is not None and whole_number("workers", self.workers, 1) > MOST_WORKERS:
            raise InvalidArgumentError(f"workers is at most {MOST_WORKERS}.")
        if self.max_pixels is not None:
            whole_number("max_pixels", self.max_pixels, 1)
        if not (isinstance(self.timeout, int | float) and self.timeout > 0):
            raise InvalidArgumentError(f"timeout is a number of seconds above 0, not {self.timeout!r:.80}.")
        if not all(isinstance(pattern, str) for pattern in (*self.exclude, *self.include)):
            raise InvalidArgumentError('exclude and include take patterns, such as "*.png".')
        if any(len(pattern) > _LONGEST_PATTERN for pattern in (*self.exclude, *self.include)):
            raise InvalidArgumentError(f"A pattern has at most {_LONGEST_PATTERN:,} characters.")
