"""Writing the demo collection."""

import random
from pathlib import Path

from vizir.errors import InvalidArgumentError
from vizir.files import replacing
from vizir_gateway.demo.families import FAMILIES
from vizir_gateway.demo.shapes import CHARGES
lazy from vizir_gateway.demo.painting import paint_arms

MEMBERS = 10


def draw_collection(folder: Path, seed: int = 0) -> list[Path]:
    """Draw the missing ones of `<family>/<family>-<n>.png` under `folder`, and return the paths of all."""
    paths = []
    try:
        for family in FAMILIES:
            (folder / family.name).mkdir(parents=True, exist_ok=True)
            charges = random.Random(f"{seed} {family.name}").sample(list(CHARGES.values()), MEMBERS)
            for number, charge in enumerate(charges, 1):
                path = folder / family.name / f"{family.name}-{number}.png"
                paths.append(path)
                if path.exists():
                    continue
                # A seed of its own, so a picture is the same whichever others were already there.
                arms = paint_arms(family, charge, random.Random(f"{seed} {path.stem}"))
                # An interrupted run must not leave half a file for the next one to keep.
                with replacing(path) as stream:
                    arms.save(stream, "PNG", compress_level=1)
    except OSError as error:
        raise InvalidArgumentError(f"cannot draw the demo pictures in {folder}: {error.strerror}") from error
    return paths
