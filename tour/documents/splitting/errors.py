"""The one error of splitting, which is always for the user to mend."""


class CannotSplit(Exception):
    """The message names the file and the place in it, and the hint says how to mend it."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
