"""Which arguments take effect in which mode of the command line. All others are rejected."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.parameters import get_parameters
from gui.app.arguments import EXPORT_SUFFIXES, format_option, get_experiment_settings
lazy from core.files.patterns.source import list_input_files
lazy from core.lessons import reader
lazy from core.lessons.course import get_lesson_path
lazy from gui.shell.files.file_types import are_pattern_files

# FILE counts as one of these three arguments. Any other argument is named by its option.
DOCUMENT_FILE, LESSON_FILE, PATTERN_FILES = "a .hebb document", "a .toml lesson", "pattern files"
NETWORK_INPUTS = frozenset({DOCUMENT_FILE, PATTERN_FILES, "--shape"})
LESSON_INPUTS = frozenset({LESSON_FILE, "--lesson"})
INPUTS = NETWORK_INPUTS | LESSON_INPUTS | {"--attention"}
FIGURE_SUFFIXES = (".png", ".svg", ".pdf")


class CommandLineMode(NamedTuple):
    """A mode is selected if all its `selectors` are given, and `--export` has one of `suffixes`."""

    description: str
    selectors: tuple[str, ...]
    accepted: frozenset[str] = frozenset()
    suffixes: tuple[str, ...] = ()


_EXERCISE_OPTIONS = frozenset({"--neurons", "--patterns", "--seed"})
_CLASS_SET_OPTIONS = frozenset(
    {
        *("--header", "--outcome", "--units", "--ties", "--gamma", "--rate", "--energy-factor"),
        *("--update", "--order", "--self-connections"),
    }
)
_LESSON_GIF = "a lesson's GIF, which shows every step with its own views"
_LESSON_PAGE = "a lesson's web page, which shows every step with its own views"
_FIGURE_OPTIONS = frozenset({"--size", "--font-size", "--transparent"})
_CHART_ARGS = NETWORK_INPUTS | {"--chart"}
_RENDER_ARGS = INPUTS | {"--view", "--dark"}
_TIME_OPTIONS = frozenset({"--step", "--run"})

# The first match applies. A selector may include the option's value.
MODES = (
    CommandLineMode("--version", ("--version",)),
    CommandLineMode("--menu-entry", ("--menu-entry",)),
    CommandLineMode("--list-lessons", ("--list-lessons",)),
    CommandLineMode("an experiment's CSV", ("--experiment", "--export"), NETWORK_INPUTS, (".csv",)),
    CommandLineMode(
        "--experiment",
        ("--experiment", "--export"),
        _CHART_ARGS | _FIGURE_OPTIONS | {"--dark"},
        FIGURE_SUFFIXES,
    ),
    CommandLineMode("--experiment in the window", ("--experiment",), _CHART_ARGS),
    CommandLineMode("--exercise own", ("--exercise own", "--export"), INPUTS, (".pdf",)),
    *(
        CommandLineMode(
            option,
            (option, "--exercise", "--export"),
            _EXERCISE_OPTIONS | _CLASS_SET_OPTIONS,
            (".pdf",),
        )
        for option in ("--roster", "--count")
    ),
    CommandLineMode(
        "a generated --exercise", ("--exercise", "--export"), _EXERCISE_OPTIONS, (".pdf",)
    ),
    CommandLineMode("--slides", ("--slides", "--export"), LESSON_INPUTS | {"--dark"}, (".pdf",)),
    CommandLineMode(_LESSON_PAGE, ("--export",), LESSON_INPUTS | {"--dark"}, (".html",)),
    CommandLineMode(
        "a figure", ("--export",), _RENDER_ARGS | _TIME_OPTIONS | _FIGURE_OPTIONS, FIGURE_SUFFIXES
    ),
    CommandLineMode(_LESSON_GIF, ("--lesson", "--export"), frozenset({"--dark"}), (".gif",)),
    CommandLineMode(_LESSON_GIF, (LESSON_FILE, "--export"), frozenset({"--dark"}), (".gif",)),
    CommandLineMode(
        "a GIF, which always shows the whole run", ("--export",), _RENDER_ARGS, (".gif",)
    ),
    CommandLineMode(
        "a CSV of updates, which holds the whole run",
        ("--view updates", "--export"),
        INPUTS | {"--step"},
        (".csv",),
    ),
    CommandLineMode("a CSV of a view", ("--view", "--export"), INPUTS | _TIME_OPTIONS, (".csv",)),
    CommandLineMode(
        "a CSV, which holds the whole run", ("--export",), INPUTS | {"--step"}, (".csv",)
    ),
    CommandLineMode("the window", (), INPUTS),
)

# In every mode, an argument needs one of these others.
REQUIREMENTS = {
    **dict.fromkeys(
        ("--shape", "--attention"), ((PATTERN_FILES,), "pattern files, such as a .csv or a .png")
    ),
    **dict.fromkeys(
        ("--view", "--step", "--run", "--dark", "--exercise", "--slides", *_FIGURE_OPTIONS),
        (("--export",), "--export"),
    ),
    **dict.fromkeys((*_EXERCISE_OPTIONS, "--roster", "--count"), (("--exercise",), "--exercise")),
    **dict.fromkeys(_CLASS_SET_OPTIONS, (("--roster", "--count"), "--roster or --count")),
}
# The suffixes that `--export` may have, if the key is given.
SUFFIXES_BY_OPTION = {
    "--experiment": (".csv", *FIGURE_SUFFIXES),
    "--exercise": (".pdf",),
    "--slides": (".pdf",),
}


def check_arguments(options: Namespace) -> None:
    """Raise an `InputError` that names the first argument that would have no effect."""
    given_arguments = dict(_iterate_arguments(options))
    if options.export:
        _check_suffix(options.export, given_arguments)
    mode = _select_mode(options, given_arguments)
    if options.experiment and "--experiment" in mode.selectors:
        for option in _check_experiment_settings(options, given_arguments):
            given_arguments.pop(option, None)
    accepted = mode.accepted | {_get_argument_name(selector) for selector in mode.selectors}
    for name, label in given_arguments.items():
        alternatives, requirement = REQUIREMENTS.get(name, ((name,), ""))
        if given_arguments.keys().isdisjoint(alternatives):
            raise InputError(f"{label} goes with {requirement}.")
        if name not in accepted:
            raise InputError(f"{label} does not go with {mode.description}.")
    _check_exclusive_inputs(options)
    if LESSON_INPUTS.isdisjoint(given_arguments):
        _check_without_lesson(mode, given_arguments)
    if options.export:
        inputs = [get_lesson_path(options.lesson)] if options.lesson else options.files
        _check_output_path(options.export, inputs)


def _check_exclusive_inputs(options: Namespace) -> None:
    if options.files and options.lesson:
        raise InputError(f"{options.files[0]} does not go with --lesson.")
    if options.attention and options.shape:
        raise InputError("--shape does not go with --attention.")


def _check_without_lesson(mode: CommandLineMode, given_arguments: dict[str, str]) -> None:
    for option in given_arguments.keys() & {"--step", "--slides"}:
        raise InputError(f"{option} goes with a lesson.")
    if mode.description == _LESSON_PAGE:
        raise InputError("--export to .html goes with a lesson: --lesson NAME, or a .toml FILE.")


def _iterate_arguments(options: Namespace) -> Iterator[tuple[str, str]]:
    """The name of each given argument, and its label for error messages."""
    if files := options.files:
        native_kind = LESSON_FILE if files[0].suffix.lower() == reader.SUFFIX else DOCUMENT_FILE
        yield PATTERN_FILES if are_pattern_files(files) else native_kind, str(files[0])
    for name, value in vars(options).items():
        if name != "files" and value is not None and value is not False:
            yield format_option(name), format_option(name)


def _get_argument_name(selector: str) -> str:
    return selector.split()[0] if selector.startswith("--") else selector


def _select_mode(options: Namespace, given_arguments: dict[str, str]) -> CommandLineMode:
    present = {
        *given_arguments,
        *(f"{format_option(name)} {value}" for name, value in vars(options).items()),
    }
    suffix = options.export.suffix.lower() if options.export else ""
    return next(
        mode
        for mode in MODES
        if present.issuperset(mode.selectors) and (not mode.suffixes or suffix in mode.suffixes)
    )


def _check_suffix(output_path: Path, given_arguments: dict[str, str]) -> None:
    suffix = output_path.suffix.lower()
    if suffix not in EXPORT_SUFFIXES:
        raise InputError(f"--export writes {', '.join(EXPORT_SUFFIXES)}, not “{output_path.name}”.")
    for option, suffixes in SUFFIXES_BY_OPTION.items():
        if option in given_arguments and suffix not in suffixes:
            raise InputError(
                f"With {option}, --export must end in "
                f"{', '.join(suffixes)}, not “{output_path.name}”."
            )


def _check_experiment_settings(options: Namespace, given_arguments: dict[str, str]) -> list[str]:
    """Reject what the experiment would not read, and return the options of all its settings."""
    settings = get_experiment_settings(options)
    for option in map(format_option, settings.unused_settings):
        if option in given_arguments:
            raise InputError(f"{option} has no effect with the experiment's other settings.")
    if options.files and not settings.uses_user_network:
        raise InputError(
            f"{options.files[0]} does not go with this --experiment, which makes its own networks. "
            "Only --experiment noise --source mine reads a FILE."
        )
    if settings.uses_user_network and not options.files:
        raise InputError("--source mine goes with a FILE that holds the memories.")
    return [*map(format_option, get_parameters(type(settings)))]


def _check_output_path(output_path: Path, files: list[Path]) -> None:
    try:
        if not output_path.parent.is_dir():
            raise InputError(
                f"Cannot write {output_path.name}: there is no directory {output_path.parent}."
            )
        for path in list_input_files(files) if output_path.exists() else ():
            if path.exists() and path.samefile(output_path):
                raise InputError(f"--export would write over its own input, {path}.")
    except OSError as error:
        raise InputError(f"Cannot write {output_path.name}: {error.strerror}.") from error
