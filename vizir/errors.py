"""Every error that VizIR raises on purpose."""


class VizirError(Exception):
    """The base of all VizIR errors. Its message is written for the user."""


class InvalidArgumentError(VizirError, ValueError):
    """A name, number or query that cannot be right."""


class NotFoundError(VizirError, LookupError):
    """An item, file, scheme or library that does not exist."""


class MediaError(VizirError):
    """A file that gives no picture."""


class NotMediaError(MediaError):
    """A file that is not a picture and does not claim to be one."""


class SkippedMediaError(MediaError):
    """A picture that a missing optional decoder or a limit keeps out."""


class NotApplicableError(VizirError):
    """A descriptor has nothing to say about this input."""


class PluginError(VizirError):
    """A plugin breaks its contract. The message names it."""


class StoreError(VizirError):
    """A library cannot be read or written."""


class UnavailableError(VizirError):
    """A service that the answer needs is down, busy or too slow. Trying again may help."""


class NotReadyError(VizirError):
    """A descriptor lacks a package or a model on this machine. No file is to blame."""


class PermissionDeniedError(VizirError):
    """A missing or wrong token, or a path that a service may not read."""
