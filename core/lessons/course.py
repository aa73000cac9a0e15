"""The built-in lessons: the numbered course, and one lecture that surveys it."""

import tomllib
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.lessons.schema import Lesson
from resources import RESOURCE_DIRECTORY

LECTURE_NAME = "lecture"
CHAPTERS = {
    "Hebb's rule": ("hebb-rule", "eyeblink", "timing"),
    "Association": ("linear-associator", "grandmother", "olfactory-cortex"),
    "Hopfield networks": ("hopfield", "three-neurons", "energy"),
    "Attractors": ("basins", "recall", "spurious", "cycles"),
    "How good is it?": ("temperature", "capacity", "realism", "dense-memory", "million"),
    "From 1982 to today": ("attention", "boltzmann", "optimisation", "ring"),
}


class LessonListing(NamedTuple):
    name: str
    chapter: str  # empty for the lecture
    title: str
    summary: str
    path: Path


@cache
def list_lessons() -> list[LessonListing]:
    """Return the lessons of `CHAPTERS`, in order."""
    entries = ((name, chapter) for chapter, names in CHAPTERS.items() for name in names)
    return [_read_listing(name, chapter) for name, chapter in entries if _build_path(name).exists()]


@cache
def get_lecture_listing() -> LessonListing:
    return _read_listing(LECTURE_NAME, "")


def list_built_in_lessons() -> list[LessonListing]:
    return [get_lecture_listing(), *list_lessons()]


def find_next_lesson(lesson: Lesson) -> LessonListing | None:
    """Return the lesson after `lesson`; None if it is the last or is not in the course."""
    return next(
        (
            successor
            for current, successor in pairwise(list_lessons())
            if current.title == lesson.title
        ),
        None,
    )


def get_lesson_path(name: str) -> Path:
    if name != LECTURE_NAME and not any(name in names for names in CHAPTERS.values()):
        valid_names = ", ".join(listing.name for listing in list_built_in_lessons())
        raise InputError(f"There is no lesson “{name}”. The lessons are: {valid_names}.")
    return _build_path(name)


def _build_path(name: str) -> Path:
    return RESOURCE_DIRECTORY / "lessons" / f"{name}.toml"


def _read_listing(name: str, chapter: str) -> LessonListing:
    header = tomllib.loads(_build_path(name).read_text("utf-8").partition("[[steps]]")[0])
    return LessonListing(name, chapter, header["title"], header["summary"], _build_path(name))
