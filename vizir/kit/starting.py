"""Writes the package of a new descriptor."""

from importlib.resources import files
from pathlib import Path
from string import Template

from vizir.descriptors.catalogue import DESCRIPTORS
from vizir.errors import InvalidArgumentError
from vizir.parameters import NAME
from vizir.search.schemes import BUILT_IN

_LONGEST_NAME = 64


def start_plugin(name: str, parent: Path) -> list[Path]:
    """Makes the folder `name` in `parent`, and returns its files. Whatever exists is left alone."""
    if not NAME.fullmatch(name) or len(name) > _LONGEST_NAME:
        raise InvalidArgumentError(
            f"A descriptor's name is lower-case words joined by hyphens, at most {_LONGEST_NAME} characters "
            f"long, not {name!r:.80}."
        )
    if name in DESCRIPTORS.entry_points or name in BUILT_IN:
        raise InvalidArgumentError(f"A descriptor or scheme is already called {name}. Choose another name.")
    module = f"vizir_plugin_{name.replace('-', '_')}"
    names = {"name": name, "module": module, "class_name": f"{name.title().replace('-', '')}Descriptor"}
    folder = parent / name
    try:
        folder.mkdir()
    except FileExistsError:
        raise InvalidArgumentError(f"{folder} exists already. Choose another name, or move it.") from None
    written = {"module.py": folder / f"{module}.py", "pyproject.toml": folder / "pyproject.toml"}
    for template, path in written.items():
        text = files("vizir.kit").joinpath("starter", f"{template}.template").read_text("utf-8")
        path.write_text(Template(text).substitute(names), "utf-8")
    return list(written.values())
