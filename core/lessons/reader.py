"""Parses a lesson from TOML. Errors name the step and the field."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from core.document.document import Document
from core.document.edits import COMMON_EDITS
from core.document.model_spec import ModelSpec
from core.errors import InputError
from core.files.disk import read_file_bytes
from core.files.packing import decode_array
from core.lessons.schema import (
    NETWORK_FIELDS,
    Lesson,
    LessonCommand,
    LessonStep,
    RunCommand,
    StepCommand,
    SweepCommand,
)
from core.limits import MAX_LESSON_BYTES, MAX_LESSON_MOVES
from core.models import catalog

SUFFIX = ".toml"
FORMAT = 1
UNSET_KEY = "unset"  # TOML has no null, so a document lists its null fields under this key
COMMON_COMMANDS: tuple[type[LessonCommand], ...] = (
    StepCommand,
    SweepCommand,
    RunCommand,
    *COMMON_EDITS,
)


def read_lesson(path: Path) -> Lesson:
    with read_file_bytes(path) as data:
        return parse_lesson(data)


def parse_lesson(data: bytes) -> Lesson:
    MAX_LESSON_BYTES.check_amount(len(data))
    try:
        table = tomllib.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not a lesson in UTF-8 TOML ({error}).") from error
    if table.get("format") != FORMAT:
        raise InputError(
            f"`format` is {table.get('format', 'missing')}; expected `format = {FORMAT}`. "
            "A higher format needs a newer Hebbscope."
        )
    lesson: Lesson = _convert_table(table, Lesson)
    solutions = [step.task.solution for step in lesson.steps if step.task]
    move_lists = [*solutions, *(step.setup + step.play for step in lesson.steps)]
    MAX_LESSON_MOVES.check_amount(sum(map(len, move_lists)))
    return replace(lesson, steps=tuple(_decode_steps(lesson.steps)))


@contextmanager
def add_error_location(index: int, field: str) -> Iterator[None]:
    """Prefix an `InputError` from the block with the step number (`index` + 1) and `field`."""
    try:
        yield
    except InputError as error:
        error.args = (f"Step {index + 1}, `{field}`: {error}",)  # keeps the subclass
        raise


def get_command_types(model: ModelSpec[Any]) -> dict[str, Any]:
    """Return the commands that a step may use on a document of `model`, by tag."""
    return {
        str(command_type.__struct_config__.tag): command_type
        for command_type in (*COMMON_COMMANDS, *model.edits)
    }


def _decode_steps(steps: Sequence[LessonStep]) -> Iterator[LessonStep]:
    """A step without `start` continues with the model of the last step that is not a slide."""
    model = None
    for index, step in enumerate(steps):
        _check_slide_fields(index, step)
        if step.slide:
            yield step
            continue
        start = None
        if step.start is not None:
            with add_error_location(index, "start"):
                start = _decode_document(step.start)
            model = catalog.get_model(start)
        if model is None:
            raise InputError(
                f"Step {index + 1}, `start`: missing; "
                "the first step with a network requires a document."
            )
        yield _decode_step_commands(index, replace(step, start=start), model)


def _check_slide_fields(index: int, step: LessonStep) -> None:
    if step.picture and step.slide != "picture":
        raise InputError(f'Step {index + 1}, `picture`: requires `slide = "picture"`.')
    for field in NETWORK_FIELDS:
        if step.slide and getattr(step, field) not in (None, "", ()):
            raise InputError(f"Step {index + 1}, `{field}`: a slide has no network.")


def _decode_step_commands(index: int, step: LessonStep, model: ModelSpec[Any]) -> LessonStep:
    def decode_commands(field: str, tables: tuple[Any, ...]) -> tuple[LessonCommand, ...]:
        with add_error_location(index, field):
            return tuple(_decode_command(table, model) for table in tables)

    task = step.task and replace(
        step.task, solution=decode_commands("task.solution", step.task.solution)
    )
    setup, play = decode_commands("setup", step.setup), decode_commands("play", step.play)
    return replace(step, setup=setup, play=play, task=task)


def _decode_document(table: Any) -> Document:
    if isinstance(table, dict) and UNSET_KEY in table:
        table = dict(table)
        table |= dict.fromkeys(_convert_table(table.pop(UNSET_KEY), list[str]))
    document: Document = _convert_table(table, catalog.create_document_union())
    document.validate_fields()
    return document


def _decode_command(table: Any, model: ModelSpec[Any]) -> LessonCommand:
    name = table.get("do") if isinstance(table, dict) else None
    command_types = get_command_types(model)
    if not isinstance(name, str) or name not in command_types:
        raise InputError(
            f"`do` must be one of {', '.join(sorted(command_types))} for this model "
            f"({model.document_type.model_name}); not {name}."
        )
    command: LessonCommand = _convert_table(table, command_types[name])
    return command


def _convert_table(table: Any, struct_type: Any) -> Any:
    try:
        return msgspec.convert(table, struct_type, dec_hook=decode_array, str_keys=True)
    except msgspec.ValidationError as error:
        raise InputError(_format_validation_error(str(error))) from error


def _format_validation_error(message: str) -> str:
    """Rewrite "Expected `str` - at `$.steps[2].text`" as "Step 3, `text`: Expected `str`."."""
    if match := re.fullmatch(r"(.*) - at `\$\.steps\[(\d+)\]\.?(.*)`", message):
        description, index, field = match.groups()
        return f"Step {int(index) + 1}{field and f', `{field}`'}: {description}."
    return message.replace("`$.", "`") + "."
