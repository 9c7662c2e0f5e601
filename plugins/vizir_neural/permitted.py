"""The models that this machine's user has chosen. No request or imported library can add to them."""

import json
from pathlib import Path
from typing import NamedTuple

lazy from platformdirs import user_config_path

from vizir.plugin import PluginError


class Model(NamedTuple):
    """`revision` is a commit of the model hub, or a hash of a folder's files."""

    name: str
    revision: str
    dimensions: int


DINOV2 = Model("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056", 384)
SIGLIP = Model("google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed", 768)


def permitted() -> list[Model]:
    """The latest choice comes last."""
    try:
        lines = _file().read_text().splitlines() if _file().exists() else []
        return [DINOV2, SIGLIP, *(Model(*json.loads(line)) for line in lines if line.strip())]
    except (OSError, ValueError, TypeError) as error:
        raise PluginError(f"Cannot read the list of models {_file()}: {error}") from error


def permit(model: Model) -> None:
    if [known for known in permitted() if known.name == model.name][-1:] == [model]:
        return
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        with _file().open("a") as file:
            file.write(json.dumps(model) + "\n")
    except OSError as error:
        raise PluginError(f"Cannot add to the list of models {_file()}: {error.strerror}.") from error


def _file() -> Path:
    return user_config_path("vizir") / "models.jsonl"
