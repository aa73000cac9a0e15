"""`show_network`: opens the window in a process of its own. This module loads no Qt."""

import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

lazy from numpy.typing import ArrayLike

from core.errors import InputError
from gui.app.import_hook import remove_import_hook
from gui.app.preflight import check_qt
lazy from core.files import hebb
lazy from core.files.networks import create_network_document
lazy from core.hopfield.network import Network
lazy from gui.app.arguments import parse_arguments
lazy from gui.app.launch import launch_application

_CHILD_SOURCE = (
    "import sys; sys.path.insert(0, sys.argv.pop()); "
    "from gui.app.script_launcher import run_child_window; sys.exit(run_child_window())"
)
_READY_MESSAGE = "ready"


def show_network(net: Network, state: ArrayLike | None = None) -> None:
    """Open the window on a copy of `net`, and return. The window outlives the calling process."""
    document = create_network_document(net, state)
    with tempfile.TemporaryFile() as file:  # unlike a pipe, it never blocks the writer
        file.writelines(hebb.encode_document(document))
        file.seek(0)
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD_SOURCE, str(Path(__file__).parents[2])],
            stdin=file,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # Detach from the terminal and from a notebook kernel's interrupts.
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps the child
    assert process.stdout is not None
    with process.stdout:
        message = process.stdout.read().decode(errors="replace").strip()
    if not message.endswith(_READY_MESSAGE):
        raise InputError(f"The window cannot open. {message}")


def run_child_window() -> int:
    """Report the display check on stdout, then show the document that stdin holds."""
    try:
        check_qt()
    except InputError as error:
        sys.stdout.buffer.write(str(error).encode())
        return 2
    print(_READY_MESSAGE, flush=True)
    with Path(os.devnull).open("wb") as null_file:
        for descriptor in (1, 2):  # closing the pipe releases the parent
            os.dup2(null_file.fileno(), descriptor)
    document = hebb.decode_document(sys.stdin.buffer.read())
    remove_import_hook()
    return launch_application(parse_arguments([]), None, document)
