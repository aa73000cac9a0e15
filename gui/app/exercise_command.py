"""`hebbscope --exercise KIND --export OUT.pdf`: one sheet, or a class set."""

from argparse import Namespace

from core.document.document import Document
from core.errors import InputError
from core.jobs import Job, scale_progress
from core.lessons.exercises.class_set import create_class_set
from core.lessons.exercises.class_settings import ClassSetSettings
from core.lessons.exercises.examples import (
    ExerciseSettings,
    build_exercise,
    create_example,
    draw_secret_seed,
)
from core.lessons.exercises.roster import read_roster
from core.parameters import get_parameters
from gui.app.arguments import apply_options, format_option
from gui.teaching.export.exercises.files import save_class_set, save_exercise


def export_exercise(options: Namespace, document: Document) -> Job[None]:
    if options.roster is None and options.count is None:
        settings = apply_options(ExerciseSettings(), options)
        exercise = build_exercise(create_example(settings, document))
        save_exercise(exercise, options.export, settings.printed_seed)
        return
    roster = read_roster(options.roster) if options.roster else ()
    class_job = create_class_set(_get_class_settings(options), roster)
    class_set = yield from scale_progress(class_job, 0, 0.05)
    print((yield from scale_progress(save_class_set(class_set, options.export), 0.05, 1)))


def _get_class_settings(options: Namespace) -> ClassSetSettings:
    settings = apply_options(ClassSetSettings(seed=draw_secret_seed()), options)
    effective_names = settings.list_effective_parameters()
    if options.update == "synchronous" and settings.exercise == "hopfield":
        effective_names.append("update")  # a cycle implies it
    for name in get_parameters(ClassSetSettings):
        if getattr(options, name) not in (None, False) and name not in effective_names:
            raise InputError(
                f"{format_option(name)} does not go with {_describe_conflict(settings, name)}."
            )
    return settings


def _describe_conflict(settings: ClassSetSettings, name: str) -> str:
    if settings.exercise == "associator":
        return "--exercise associator"
    if name == "rate":
        return f"--gamma {settings.gamma}; pass --gamma other"
    if settings.outcome == "cycle":
        return "--outcome cycle, which needs synchronous updates"
    return "--update synchronous"
