"""The one error that users are meant to see."""


class InputError(Exception):
    """A file, message or parameter that cannot be used. Its text names the cause, and is shown with no traceback."""
