"""Records the `logging` module's records with Ringtail, from the moment it is imported."""

from . import _hooks

__version__ = "2.13.0"

_hooks.install()
