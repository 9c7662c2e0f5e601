"""Finds plugins by entry point. Each is imported when first asked for, so a broken one harms no other."""

import difflib
from collections.abc import Callable, Mapping
from functools import cache, cached_property
lazy from importlib.metadata import EntryPoint, EntryPoints, entry_points

from vizir.errors import InvalidArgumentError, PluginError, VizirError
from vizir.parameters import NAME, Parameterised, parse

_OWN_PACKAGES = ("vizir", "vizir_mpeg7", "vizir_classic", "vizir_neural")


@cache
def installed_entry_points() -> EntryPoints:
    groups = entry_points()
    return EntryPoints(
        entry for name in groups.groups if name.startswith("vizir.") for entry in groups.select(group=name)
    )


class Registry[Plugin: Parameterised]:
    """The plugins of one entry-point group. `check` raises for an instance that breaks the contract."""

    def __init__(
        self, kind: str, base: type[Plugin], check: Callable[[Plugin], None] = lambda _: None
    ) -> None:
        self.kind = kind
        self._base = base
        self._check = check
        self._classes: dict[str, type[Plugin]] = {}

    @cached_property
    def entry_points(self) -> dict[str, list[EntryPoint]]:
        found: dict[str, list[EntryPoint]] = {}
        for entry in installed_entry_points().select(group=f"vizir.{self.kind}s"):
            found.setdefault(entry.name, []).append(entry)
        return dict(sorted(found.items()))

    def create(self, spelling: str, parameters: Mapping[str, object] | None = None) -> Plugin:
        """The plugin that `name` or `name(parameter=value)` stands for."""
        name, spelled = parse(spelling)
        plugin_class = self.load(name)
        try:
            plugin = plugin_class.configured({**spelled, **(parameters or {})})
            self._check(plugin)
        except VizirError:
            raise
        except Exception as error:
            raise self._refusal(name, error) from error
        return plugin

    def load(self, name: str) -> type[Plugin]:
        if name not in self.entry_points:
            raise InvalidArgumentError(unknown_name(self.kind, name, list(self.entry_points)))
        if name not in self._classes:
            try:
                self._classes[name] = self._import(name)
            except (Exception, SystemExit) as error:
                raise self._refusal(name, error) from error
        return self._classes[name]

    def _import(self, name: str) -> type[Plugin]:
        entries = self.entry_points[name]
        # A built-in name cannot be taken over. Between strangers there is no fair choice.
        built_in = [entry for entry in entries if entry.module.partition(".")[0] in _OWN_PACKAGES]
        entry, *rivals = built_in or entries
        if rivals:
            raise TypeError(f"its name is claimed by {' and '.join(entry.value for entry in entries)}")
        loaded = entry.load()
        if not (isinstance(loaded, type) and issubclass(loaded, self._base)):
            raise TypeError(f"{entry.value} is not a subclass of {self._base.__name__}")
        if getattr(loaded, "name", None) != name or not NAME.fullmatch(name):
            raise TypeError("its name must equal its entry point's, in lower case with hyphens")
        loaded()  # Every parameter needs a default.
        return loaded

    def _refusal(self, name: str, error: BaseException) -> PluginError:
        return PluginError(f"The {self.kind} plugin {name!r} is refused: {error} ({type(error).__name__})")


def unknown_name(kind: str, name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name[:80], known, n=1)
    hint = f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
    return f"There is no {kind} named {name!r:.80}. {hint}"
