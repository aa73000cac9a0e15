"""Snapshot of every name that users' files, lessons, command lines and settings depend on.

`python -m tests.compatibility.test_persisted_names` adds new names to the snapshot. It removes
none: delete a line by hand only together with a migration.
"""

import ast
import re
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

import msgspec
import numpy as np

import gui
from core.analysis.experiments.catalog import EXPERIMENTS
from core.files import hebb
from core.lessons.course import CHAPTERS, LECTURE_NAME
from core.lessons.facts import COMMON_FACTS
from core.lessons.reader import COMMON_COMMANDS
from core.lessons.schema import Lesson
from core.models import catalog
from core.parameters import get_parameters
from core.patterns.sets import PATTERN_SET_LABELS, load_pattern_set
from gui.analysis.attractors.landscape_view import PRESENT_OPTIONS
from gui.analysis.attractors.states_view import CUBE_OPTION
from gui.app.features import FEATURES
from gui.widgets.theme import DARK, LIGHT

SNAPSHOT_PATH = Path(__file__).with_name("persisted_names.txt")


def is_struct(annotation):
    return isinstance(annotation, type) and issubclass(annotation, msgspec.Struct)


def format_value(value):
    return msgspec.json.encode(value, enc_hook=np.ndarray.tolist).decode()


def describe_type(path, annotation):
    """Yield one line per accepted form. No line contains the name of a project class."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Union):
        for member in arguments[:1] if origin is Annotated else arguments:
            yield from describe_type(path, member)
    elif origin is Literal:
        yield from (f"{path} accepts {format_value(value)}" for value in arguments)
    elif origin is np.ndarray:
        yield f"{path} accepts array of {np.dtype(get_args(arguments[1])[0])}"
    elif origin is dict:
        yield from describe_type(f"{path}[{arguments[0].__name__}]", arguments[1])
    elif origin is tuple and arguments[-1] is ...:
        yield from describe_type(f"{path}[]", arguments[0])
    elif is_struct(annotation):
        yield from describe_struct(path, annotation)
    elif origin is tuple or hasattr(annotation, "_fields"):
        for index, item in enumerate(arguments or get_type_hints(annotation).values()):
            yield from describe_type(f"{path}[{index}]", item)
    else:
        assert annotation in (bool, int, float, str, bytes, NoneType, Any), (path, annotation)
        yield f"{path} accepts {annotation.__name__}"


def describe_struct(path, struct_type):
    config = struct_type.__struct_config__
    if config.tag:
        path = f"{path}({config.tag_field}={config.tag})"
        yield path
    for field in msgspec.structs.fields(struct_type):
        field_path = f"{path}.{field.encode_name}"
        if field.required:
            yield f"{field_path} is required"
        else:
            has_factory = field.default is msgspec.NODEFAULT
            default = field.default_factory() if has_factory else field.default
            if isinstance(default, msgspec.Struct):
                yield from describe_default(field_path, default)
            else:
                yield f"{field_path} defaults to {format_value(default)}"
        yield from describe_type(field_path, field.type)


def describe_default(path, default):
    """One line per field, so that adding a field to a nested struct removes no line."""
    for name, value in msgspec.to_builtins(default, enc_hook=np.ndarray.tolist).items():
        yield f"{path} defaults to {name}={format_value(value)}"


def describe_set_paths(prefix, struct_type, path=""):
    yield from (f"{prefix} {path}{name}" for name in get_parameters(struct_type))
    for field in msgspec.structs.fields(struct_type):
        is_union = get_origin(field.type) is Union
        for member in filter(is_struct, get_args(field.type) if is_union else [field.type]):
            yield from describe_set_paths(prefix, member, f"{path}{field.name}.")


def describe_documents():
    yield from (f"file.{name}" for name in hebb.FileEnvelope.__struct_encode_fields__)
    yield f"file.format is {hebb.FORMAT}"
    for model in catalog.get_document_types():
        yield from describe_struct("document", model)
        yield from describe_set_paths(f"set {model.__struct_config__.tag}", model)
    for path in Path(__file__).parent.glob("*/documents/*.hebb"):
        document = hebb.load_document(path)
        for column in (document.tick_name, *document.compute_metrics()):
            yield f"trace-column {document.__struct_config__.tag} {column}"


def describe_lessons():
    yield from describe_struct("lesson", Lesson)
    scopes = [("any", COMMON_COMMANDS, COMMON_FACTS)]
    scopes += [(model.tag, model.edits, model.facts) for model in catalog.get_models()]
    for tag, commands, facts in scopes:
        for command in commands:
            yield from describe_struct("move", command)
        yield from (f"fact {tag} {fact.name}/{len(fact.parameter_names)}" for fact in facts)
    yield f"course-lesson {LECTURE_NAME}"
    yield from (f"course-lesson {name}" for names in CHAPTERS.values() for name in names)
    for name in PATTERN_SET_LABELS:
        yield from (
            f"pattern-set {name} {drawing.name}" for drawing in load_pattern_set(name).drawings
        )


def describe_experiments():
    for name, entry in EXPERIMENTS.items():
        yield f"view experiments:{name}"
        for key, parameter in get_parameters(type(entry.settings)).items():
            option = f"experiment {name} --{key.replace('_', '-')}"
            yield f"{option} defaults to {format_value(getattr(entry.settings, key))}"
            yield from describe_type(option, parameter.value_type)


def describe_window():
    yield from (f"view {view.id}" for view in FEATURES.views)
    yield from (f"view landscape:{option}" for option in PRESENT_OPTIONS)
    yield f"view states:{CUBE_OPTION}"
    yield from (f"settings-value theme {theme.name}" for theme in (DARK, LIGHT))
    for path in Path(gui.__file__).parent.rglob("*.py"):
        source = path.read_text("utf-8")
        for node in ast.walk(ast.parse(source)) if "ettings" in source else ():
            match node:
                case ast.Call(
                    ast.Attribute(attr="value" | "setValue"), [ast.Constant(str(key)), *_]
                ):
                    yield f"settings-key {key}"


def collect_names():
    return {*describe_documents(), *describe_lessons(), *describe_experiments(), *describe_window()}


def read_snapshot():
    return set(SNAPSHOT_PATH.read_text("utf-8").splitlines())


def test_persisted_names_match_snapshot():
    names, snapshot = collect_names(), read_snapshot()
    removed, added = "\n".join(sorted(snapshot - names)), "\n".join(sorted(names - snapshot))
    assert not removed, f"Users' files depend on these removed or changed names:\n{removed}"
    assert not added, (
        "Run `python -m tests.compatibility.test_persisted_names` to add these names to "
        f"{SNAPSHOT_PATH.name}:\n{added}"
    )


def test_tags_are_explicit_and_unique():
    # Without `tag=`, msgspec uses the class name or the tag of the base class.
    commands = [(*COMMON_COMMANDS, *model.edits) for model in catalog.get_models()]
    for struct_types in (*commands, catalog.get_document_types()):
        tags = [struct_type.__struct_config__.tag for struct_type in struct_types]
        assert [tag for tag in tags if not re.fullmatch("[a-z][a-z0-9-]*", tag)] == []
        assert [tag for tag in tags if tags.count(tag) > 1] == []


if __name__ == "__main__":
    SNAPSHOT_PATH.write_text("\n".join(sorted(read_snapshot() | collect_names())) + "\n", "utf-8")
