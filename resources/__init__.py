"""Lessons, pattern sets and icons. This module only defines their directory."""

from pathlib import Path

RESOURCE_DIRECTORY = Path(__file__).parent
