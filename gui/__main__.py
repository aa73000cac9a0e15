"""`python -m gui`: the entry point of the bundle's launchers and of menu entries."""

import sys

from gui.app.command_line import main

if __name__ == "__main__":
    sys.exit(main())
