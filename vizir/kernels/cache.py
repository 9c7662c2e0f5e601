"""Numba's disk cache, made quick to read and safe to share between processes."""

import hashlib
import logging
from contextlib import suppress
from typing import Any

from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime import rtsys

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
        self._cache_file = IndexDataCacheFile(self._cache_path, name, source_stamp=None)
