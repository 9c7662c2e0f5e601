"""What is installed."""

import inspect
from typing import Any

from msgspec import Struct

from vizir.descriptors.catalogue import DESCRIPTORS
from vizir.descriptors.contract import Descriptor
from vizir.errors import VizirError
from vizir.measures.catalogue import MEASURES, find_measure
from vizir.registry import Registry


class PluginInfo(Struct, omit_defaults=True):
    """A plugin that was refused has an `error`. `lacks` says what to install before it can extract."""

    kind: str
    name: str
    package: str
    summary: str = ""
    parameters: dict[str, Any] = {}
    version: int | None = None
    length: int | None = None
    measures: list[str] = []
    error: str | None = None
    lacks: str = ""


def plugins() -> list[PluginInfo]:
    """Every installed descriptor and measure, and for a broken one the reason."""
    return [_info(registry, name) for registry in (DESCRIPTORS, MEASURES) for name in registry.entry_points]


def _info(registry: Registry[Any], name: str) -> PluginInfo:
    packages = dict.fromkeys(entry.dist.name for entry in registry.entry_points[name] if entry.dist)
    info = PluginInfo(registry.kind, name, ", ".join(packages))
    try:
        plugin = registry.create(name)
        if isinstance(plugin, Descriptor):
            find_measure(plugin, None)
            info.version, info.length, info.lacks = plugin.version, plugin.length, plugin.lacks()
            info.measures = [
                measure if isinstance(measure, str) else measure.name for measure in plugin.measures
            ]
    except VizirError as error:
        info.error = str(error)
        return info
    summary = inspect.cleandoc(type(plugin).__doc__ or "").partition("\n")[0]
    # A dataclass without a docstring is given its signature as one.
    info.summary = "" if summary.startswith(f"{type(plugin).__name__}(") else summary
    info.parameters = plugin.parameters
    return info
