"""Makes the standard streams safe to print to."""

import io
import os
import sys


def configure_standard_streams() -> None:
    """A windowed Windows program has no streams, and a redirected one may lack Greek letters."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
