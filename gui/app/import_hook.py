"""Removes the import hook of PySide6, which slows every later import by a third."""

import builtins
import importlib


def remove_import_hook() -> None:
    """Load PySide6, and restore Python's own `__import__`.

    The hook reads the source of each imported module, to support `from __feature__ import`.
    Hebbscope does not use that, but a script might: call this only in a process of our own.
    """
    importlib.import_module("PySide6")
    vars(builtins)["__import__"] = getattr(builtins, "__orig_import__", builtins.__import__)
