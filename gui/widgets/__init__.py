"""Reusable widgets and painting functions."""
