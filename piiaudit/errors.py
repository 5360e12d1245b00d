"""Errors whose message is written for the user."""


class AuditError(Exception):
    """A problem that the user can act on. The message names the cause and the fix."""


class InputError(AuditError):
    """A file, option or setting cannot be used as given."""


class MaskerError(AuditError):
    """A masker cannot work at all (not installed, credentials rejected), so the run stops."""


class StorageError(AuditError):
    """A saved audit or the cache cannot be read or written."""


class DownloadError(AuditError):
    """A model or data set could not be brought."""
