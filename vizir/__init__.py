"""Search images and video by what they look like.

>>> with vizir.open("my-library") as library:
...     library.index("photos/")
...     hits = library.search("query.jpg")
"""

from importlib import import_module
from typing import TYPE_CHECKING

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

if TYPE_CHECKING:
    from vizir.describing import describe, distance
    from vizir.descriptors.contract import Description
    from vizir.duplicates.records import Duplicates
    from vizir.evaluation.advice.records import Advice
    from vizir.evaluation.analysis.records import Analysis
    from vizir.evaluation.quality.records import Evaluation
    from vizir.evaluation.study.records import Study
    from vizir.evaluation.tuning.records import Tuning
    from vizir.indexing.report import IndexReport, Problem
    from vizir.items import Hit, Hits, Item
    from vizir.library.interface import Library
    from vizir.library.opening import open
    from vizir.listing import plugins
    from vizir.search.logic import by
    from vizir.search.query import Example, Query
    from vizir.search.where import Where
    from vizir.video.shots import Shot, shots
    from vizir.xml import from_xml, to_xml

# Imported on first use, so that `vizir --help` does not wait for NumPy.
_HOMES = {
    "describing": ("describe", "distance"),
    "descriptors.contract": ("Description",),
    "duplicates.records": ("Duplicates",),
    "evaluation.advice.records": ("Advice",),
    "evaluation.analysis.records": ("Analysis",),
    "evaluation.quality.records": ("Evaluation",),
    "evaluation.study.records": ("Study",),
    "evaluation.tuning.records": ("Tuning",),
    "indexing.report": ("IndexReport", "Problem"),
    "items": ("Hit", "Hits", "Item"),
    "library.interface": ("Library",),
    "library.opening": ("open",),
    "listing": ("plugins",),
    "search.logic": ("by",),
    "search.query": ("Example", "Query"),
    "search.where": ("Where",),
    "video.shots": ("Shot", "shots"),
    "xml": ("from_xml", "to_xml"),
}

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
        return import_module("importlib.metadata").version("vizir-retrieval")
    for module, names in _HOMES.items():
        if name in names:
            return globals().setdefault(name, getattr(import_module(f"vizir.{module}"), name))
    raise AttributeError(f"module 'vizir' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
