"""Failures that a user can mend. Each is shown as one line; anything else is a bug."""


class WellheadError(Exception):
    """The job could not be done: a busy collection, a full disk, a lost cluster."""

    exit_code = 3


class InputError(WellheadError):
    """A wrong call, a wrong setting or an unreadable input. Nothing stored has changed."""

    exit_code = 2


class BusyError(WellheadError):
    """Another process is writing to the collection."""


class DamageError(WellheadError):
    """A store cannot be read; `wellhead check --repair` rebuilds it."""


class FormatError(WellheadError):
    """A store was written in a format that this version does not know."""

    def __init__(self, store: object, found: int, known: int) -> None:
        super().__init__(
            f"{store} has format {found}, but this Wellhead reads format {known}: upgrade Wellhead"
        )
