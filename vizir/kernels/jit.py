"""Decorators for compiled code. Numba is imported only when a kernel first runs."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property, update_wrapper
from pathlib import Path
from types import FunctionType, LazyImportType
from typing import Any, cast, overload

import numpy as np
lazy import numba
lazy from numba.core.ccallback import CFunc
lazy from numba.core.registry import cpu_target
lazy from numba.core.sigutils import normalize_signature
lazy from numba.extending import intrinsic as define

lazy from vizir.kernels.cache import KernelCache

# Sums may be reordered, which lets them use vector instructions. NaN and infinity keep their meaning.
_REORDER = {"reassoc", "contract", "nsz", "arcp"}


class _Compilable:
    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        self.function = cast(FunctionType, function)
        self.options = options
        update_wrapper(cast(Any, self), function)

    @cached_property
    def fingerprint(self) -> str:
        """Changes with the source, the constants and every kernel called, in any file."""
        digest = hashlib.sha256(_source_digest(self.function.__code__.co_filename))
        digest.update(_source_digest(str(Path(__file__).with_name("vector_type.py"))))
        digest.update(f"{self.function.__qualname__} {sorted(self.options.items())}".encode())
        for value in self._referenced_values():
            if isinstance(value, _Compilable):
                digest.update(value.fingerprint.encode())
            elif isinstance(value, np.ndarray):
                digest.update(value.tobytes())
            elif isinstance(value, int | float | str | tuple | np.generic | np.dtype | type):
                digest.update(repr(value).encode())
        return digest.hexdigest()[:20]

    def _referenced_values(self) -> Iterator[object]:
        for name in self.function.__code__.co_names:
            value = self.function.__globals__.get(name)
            if isinstance(value, LazyImportType):  # Numba would see only the placeholder.
                value = self.function.__globals__[name] = value.resolve()
            if value is not self:
                yield value
        for cell in self.function.__closure__ or ():
            yield cell.cell_contents


class Kernel(_Compilable):
    """A function that runs as machine code, without the GIL. Kernels may call each other."""

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)

    def address(self, signature: str) -> int:
        """The address of this kernel compiled as a C function, for another kernel to call."""
        callback = CFunc(self._renamed(), normalize_signature(signature), {}, self._numba_options())
        self._attach_cache(callback)
        callback.compile()
        return cast(int, callback.address)

    @cached_property
    def _dispatcher(self) -> Any:
        dispatcher = numba.njit(nogil=True, **self._numba_options())(self._renamed())
        self._attach_cache(dispatcher)
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        # A callee is compiled into its caller and cached with it.
        options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, **self._numba_options()}
        self._callee = numba.njit(**options)(self._renamed())
        return numba.types.Dispatcher(self._callee)

    def _numba_options(self) -> dict[str, Any]:
        fastmath = _REORDER if self.options["reorder"] else False
        return {"error_model": "numpy", "fastmath": fastmath, "forceinline": self.options["inline"]}

    def _renamed(self) -> FunctionType:
        # Closures over one function would otherwise share their symbol name and their cache file.
        source = self.function
        copy = FunctionType(
            source.__code__, source.__globals__, source.__name__, source.__defaults__, source.__closure__
        )
        copy.__qualname__ = f"{source.__name__}_{self.fingerprint}"
        return copy

    def _attach_cache(self, compiled: Any) -> None:
        # Numba raises this when no folder is writable. The kernel then compiles in every process.
        with suppress(RuntimeError):
            compiled._cache = KernelCache(self._renamed())


class Intrinsic(_Compilable):
    """A Numba intrinsic: Python code that emits the instructions Numba has no spelling for."""

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"{self.function.__name__} can only be called from a kernel")

    @cached_property
    def _numba_type_(self) -> Any:
        self._definition = define(prefer_literal=True)(self.function)
        cpu_target.typing_context.refresh()
        return cpu_target.typing_context.resolve_value_type(self._definition)


@overload
def kernel(function: Callable[..., Any], /) -> Kernel: ...
@overload
def kernel(*, reorder: bool = False, inline: bool = False) -> Callable[[Callable[..., Any]], Kernel]: ...
def kernel(function: Any = None, /, *, reorder: bool = False, inline: bool = False) -> Any:
    """Compile a function with Numba when it is first called, and cache the result on disk.

    `reorder` allows floating-point sums to be reordered and fused. `inline` copies the function into
    the kernels that call it. Division by zero follows NumPy and does not raise.
    """

    def decorate(function: Callable[..., Any]) -> Kernel:
        return Kernel(function, reorder=reorder, inline=inline)

    return decorate(function) if function else decorate


def intrinsic(definition: Callable[..., Any]) -> Intrinsic:
    """Like `numba.extending.intrinsic`. Import `numba` and `llvmlite` inside the definition."""
    return Intrinsic(definition)


@cache
def _source_digest(filename: str) -> bytes:
    source = Path(filename)
    # Code typed at a prompt has no file, so nothing compiled from it may be reused.
    return hashlib.sha256(source.read_bytes()).digest() if source.is_file() else np.random.bytes(16)
