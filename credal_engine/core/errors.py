"""The two ways in which engine work ends early."""


class InputError(ValueError):
    """Bad input. The message is one plain line that names the place and the cause."""


class Cancelled(Exception):
    """The user asked for the work to stop."""
