"""What the store raises when the fault is not the program's."""


class StoreError(Exception):
    """The request or the database is wrong. The message names the cause and the fix."""


class UnavailableError(Exception):
    """The database cannot be reached now. The same call may work later."""
