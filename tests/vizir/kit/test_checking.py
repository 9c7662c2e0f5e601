import os
from pathlib import Path

import pytest

from tests.support.command import vizir, vizir_json


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (info := site / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    names = ["fragile", "impure", "per-process", "crooked"]
    entries = [f"{name} = faulty_plugins:{name.title().replace('-', '')}" for name in names]
    (info / "entry_points.txt").write_text("\n".join(["[vizir.descriptors]", *entries, "fatal = fatal:X"]))
    (site / "fatal.py").write_text("import os\nos._exit(3)\n")
    paths = [site, Path(__file__).parent, os.environ["PYTHONPATH"]]
    return os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}


def findings(*arguments, env):
    """{outcome: {check: detail}} of a plugin that fails."""
    report = vizir_json("plugins", "check", *arguments, env=env, code=1)
    assert not report["passed"]
    found = {}
    for finding in report["findings"]:
        found.setdefault(finding["outcome"], {})[finding["check"]] = finding["detail"]
    return found


def test_it_outlives_a_crash_and_a_hang(env):
    found = findings("fragile", "--timeout", 8, env=env)
    reasons = {"1 × 1": "crashed", "blank": "bad row", "mask": "no masks", "large": "within 8 seconds"}
    assert found["failed"].keys() == {f"odd input: {kind}" for kind in reasons}
    assert all(reason in found["failed"][f"odd input: {kind}"] for kind, reason in reasons.items())
    assert found["passed"]["odd input: thin"] == "not applicable to 1 of 4"


@pytest.mark.parametrize(
    ("name", "failed"),
    [
        ("impure", {"input unchanged", "deterministic", "deterministic in a second process"}),
        ("per-process", {"deterministic in a second process"}),
        ("fatal", {"contract"}),
        ("test-cycle", {"contract"}),
        ("test-bad-row", {"ordinary pictures"}),
    ],
)
def test_each_fault_fails_its_own_check(env, name, failed):
    assert findings(name, env=env)["failed"].keys() == failed


def test_distance_properties(env):
    found = findings("crooked", env=env)
    assert found["failed"].keys() == {
        "lopsided: non-negative",
        "lopsided: zero to itself",
        "no-such-measure: runs",
    }
    assert found["warning"].keys() == {"lopsided: typical"}
    assert all("off by" in found["info"][f"lopsided: {law}"] for law in ("symmetry", "triangle inequality"))


@pytest.mark.parametrize("name", ["test-batch", "test-motion"])
def test_other_kinds_pass_on_given_photos(name, photos):
    (photos / "notes.txt").write_text("not a picture")
    assert vizir("plugins", "check", name, "--photos", photos).stdout.endswith(f"{name} passed.\n")


def test_bad_arguments(tmp_path):
    assert "Did you mean 'color-layout'" in vizir("plugins", "check", "color-layot", code=1).stderr
    assert "three pictures" in vizir("plugins", "check", "test-mean", "--photos", tmp_path, code=1).stderr
    assert "above 0" in vizir("plugins", "check", "test-mean", "--timeout", 0, code=1).stderr
