"""Search images and video by what they look like.

>>> with vizir.open("my-library") as library:
...     library.index("photos/")
...     hits = library.search("query.jpg")
"""

lazy from importlib import metadata

from vizir.errors import (
    InvalidArgumentError,
    MediaError,
    NotApplicableError,
    NotFoundError,
    NotReadyError,
    PermissionDeniedError,
    PluginError,
    StoreError,
    UnavailableError,
    VizirError,
)
lazy from vizir.describing import describe, distance
lazy from vizir.descriptors.contract import Description
lazy from vizir.duplicates.records import Duplicates
lazy from vizir.evaluation.advice.records import Advice
lazy from vizir.evaluation.analysis.records import Analysis
lazy from vizir.evaluation.quality.records import Evaluation
lazy from vizir.evaluation.study.records import Study
lazy from vizir.evaluation.tuning.records import Tuning
lazy from vizir.indexing.report import IndexReport, Problem
lazy from vizir.items import Hit, Hits, Item
lazy from vizir.library.interface import Library
lazy from vizir.library.opening import open
lazy from vizir.listing import plugins
lazy from vizir.search.logic import by
lazy from vizir.search.query import Example, Query
lazy from vizir.search.where import Where
lazy from vizir.video.shots import Shot, shots
lazy from vizir.xml import from_xml, to_xml

__all__ = [
    "Advice",
    "Analysis",
    "Description",
    "Duplicates",
    "Evaluation",
    "Example",
    "Hit",
    "Hits",
    "IndexReport",
    "InvalidArgumentError",
    "Item",
    "Library",
    "MediaError",
    "NotApplicableError",
    "NotFoundError",
    "NotReadyError",
    "PermissionDeniedError",
    "PluginError",
    "Problem",
    "Query",
    "Shot",
    "StoreError",
    "Study",
    "Tuning",
    "UnavailableError",
    "VizirError",
    "Where",
    "by",
    "describe",
    "distance",
    "from_xml",
    "open",
    "plugins",
    "shots",
    "to_xml",
]


def __getattr__(name: str) -> object:
    if name == "__version__":
        return metadata.version("vizir-retrieval")
    raise AttributeError(f"module 'vizir' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
