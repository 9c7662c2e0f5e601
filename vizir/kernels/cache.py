"""Numba's disk cache, made quick to read and safe to share between processes."""

import hashlib
import logging
import pickle
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from vizir.files import read_cached, write_cached

log = logging.getLogger("vizir.compile")


class KernelCache(FunctionCache):  # type: ignore[misc]
    """The cache of one kernel, whose fingerprint is already part of its name."""

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        # Numba would load its whole compiler here, in a quarter of a second. Cached code needs less.
        rtsys.initialize(target_context)
        self._select_file(signature, target_context.codegen())
        compiled = self._load_overload(signature, target_context)
        if compiled is None:
            log.info("Compiling %s for this machine (first run only)", self._py_func.__name__)
            target_context.refresh()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._select_file(signature, compiled.codegen)
        with suppress(OSError):  # A full disk costs a later compilation, not this result.
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> str:
        return hashlib.sha256(f"{signature} {codegen.magic_tuple()}".encode()).hexdigest()[:12]

    def _select_file(self, signature: Any, codegen: Any) -> None:
        # Two processes that add different signatures to one index can overwrite each other's code.
        name = f"{self._impl.filename_base}-{self._index_key(signature, codegen)}"
        self._cache_file = _CodeFile(Path(self._cache_path, f"{name}-{numba.__version__}.kernel"))


class _CodeFile:
    """In place of Numba's files, which have no checksum, so that damaged machine code would be run."""

    def __init__(self, file: Path) -> None:
        self._file = file

    def load(self, key: str) -> Any:
        content = read_cached(self._file)
        return pickle.loads(content) if content else None

    def save(self, key: str, compiled: Any) -> None:
        write_cached(self._file, dumps(compiled))
