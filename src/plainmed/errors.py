"""Errors that a user can act on. No message ever quotes patient text."""


class PlainmedError(Exception):
    """Base of every error that plainmed raises on purpose."""


class InputError(PlainmedError, ValueError):
    """A text, file, recipe or option cannot be used as given."""


class ModelError(PlainmedError):
    """A model cannot be downloaded, built or loaded."""


class TooLargeError(InputError):
    """An input is over a stated limit."""
