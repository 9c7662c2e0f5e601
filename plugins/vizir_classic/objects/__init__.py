"""Finds an object, or the whole from a part, by local features. `docs/objects.md` explains it."""

from vizir_classic.objects.descriptor import Object

__all__ = ["Object"]
