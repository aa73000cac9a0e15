"""Builds and tests the self-contained bundle: `python -m installer`."""
