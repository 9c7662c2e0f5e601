"""Checks the output of `vizir search --json`: a full page, in order, led by the example's family."""

import json
import sys
from pathlib import Path

hits = json.loads(Path(sys.argv[1]).read_text())
family = Path(sys.argv[2]).resolve()
distances = [hit["distance"] for hit in hits]

assert len(hits) == 20, f"{len(hits)} hits"
assert distances == sorted(distances) and distances[0] < distances[-1], distances
assert Path(hits[0]["path"]).parent == family, f"{hits[0]['path']} is not in {family}"
assert len(hits[0]["parts"]) == 8, f"a descriptor is missing from {hits[0]['parts']}"
print(f"Found {hits[0]['path']}")
