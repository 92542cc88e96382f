"""The one error that writing an output raises."""


class CannotWrite(Exception):
    """The content does not fit the format of the output. The message is for the user, and names the cause."""
