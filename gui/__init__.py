"""The Qt user interface. It renders what `core` computes and contains no mathematics."""

import os

lazy from gui.app.script_launcher import show_network

__all__ = ["show_network"]

# BLAS threads wait on each other over many small products, which made experiments seven times
# slower on a busy machine. This must be set before NumPy loads.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SUMMARY = "See Hebbian learning and Hopfield networks at work"
__version__ = "0.2.0"
