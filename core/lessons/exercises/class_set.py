"""A class set: one variant of an exercise for each student, and the content of its marking key."""

import shlex
from collections.abc import Sequence
from typing import NamedTuple

from core.jobs import Job
from core.lessons.exercises.class_settings import MAX_HEADER_LENGTH, ClassSetSettings
from core.lessons.exercises.sheet import Exercise
from core.lessons.exercises.variants import Variant, find_variants


class ClassSet(NamedTuple):
    settings: ClassSetSettings
    names: Sequence[str]  # empty strings if there is no roster
    variants: Sequence[Variant]

    @property
    def command(self) -> str:
        """The command line that gives the same problems in the same order."""
        settings, defaults = self.settings, ClassSetSettings(seed=self.settings.seed)
        words = ["hebbscope", "--exercise", settings.exercise, "--count", str(len(self.names))]
        for name in settings.list_effective_parameters():
            value = getattr(settings, name)
            is_stated = name in ("neurons", "patterns", "seed") or value != getattr(defaults, name)
            if is_stated and name not in ("exercise", "count", "header"):
                words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
        return shlex.join([*words, "--export", "class.pdf"])

    def format_key_row(self, index: int, exercise: Exercise) -> list[str]:
        """The marking key's cells for sheet `index`, whose exercise is `exercise`."""
        label = f"No. {index + 1}\n{self.names[index]}".strip()
        return [label, *("\n".join(part.key_lines) for part in exercise.parts)]


def create_class_set(settings: ClassSetSettings, roster: Sequence[str] = ()) -> Job[ClassSet]:
    """Find a variant for each name in `roster` or, if it is empty, `settings.count` variants."""
    MAX_HEADER_LENGTH.check_amount(len(settings.header))
    names = roster or [""] * settings.count
    return ClassSet(settings, names, (yield from find_variants(settings, len(names))))


def format_key_header(exercise: Exercise) -> list[str]:
    parts = enumerate(exercise.parts, 1)
    return ["Sheet", *(f"{number}. {part.key_heading}" for number, part in parts)]
