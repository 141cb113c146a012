class BadInput(ValueError):
    """A fault in a file, an array or a keyword's value. The command would exit with status 2."""

    __module__ = "vbake"


class Cancelled(Exception):
    """A bake's `progress` function has returned False."""

    __module__ = "vbake"
