import subprocess
import sys

CALLER = """
import logging
from callee import step
from vizir.plugin import kernel

logging.basicConfig(level=logging.INFO)

def adding(amount):
    @kernel
    def add(x):
        return step(x) + amount
    return add

print(adding(1)(10), adding(2)(10))
"""


def test_the_cache_is_reused_until_a_callee_in_another_file_changes_or_it_is_damaged(tmp_path):
    def run(factor):
        callee = f"from vizir.plugin import kernel\n@kernel\ndef step(x):\n    return x * {factor}\n"
        (tmp_path / "callee.py").write_text(callee)
        done = subprocess.run(
            [sys.executable, "-B", "caller.py"], cwd=tmp_path, capture_output=True, text=True
        )
        return done.stdout.strip(), "Compiling" in done.stderr

    (tmp_path / "caller.py").write_text(CALLER)

    assert [run(2), run(2), run(3)] == [("21 22", True), ("21 22", False), ("31 32", True)]

    for number, file in enumerate(tmp_path.glob("__pycache__/*.kernel")):
        code = file.read_bytes()
        file.write_bytes(code[:-99] if number % 2 else code[:999] + bytes([code[999] ^ 1]) + code[1000:])
    assert [run(2), run(3), run(3)] == [("21 22", True), ("31 32", True), ("31 32", False)]


def test_a_kernel_may_call_one_that_was_imported_lazily(tmp_path):
    callee = "from vizir.plugin import kernel\n@kernel\ndef step(x):\n    return min(x, 7)\n"
    (tmp_path / "callee.py").write_text("import vizir.kernels.vector_type\n" + callee)
    (tmp_path / "caller.py").write_text(CALLER.replace("from callee", "lazy from callee"))
    done = subprocess.run([sys.executable, "-B", "caller.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.strip() == "8 9", done.stderr
