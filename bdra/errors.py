"""The one exception that means "the input is wrong, not the program"."""


class InputError(ValueError):
    """A file, setting or parameter cannot be used. The message names the place and the fix."""
