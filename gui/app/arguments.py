"""The syntax of the command line. `modes.py` decides which arguments may be combined."""

from argparse import Action, ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, override

from msgspec import Struct

from core.errors import InputError
from core.parameters import get_parameters, with_value
from gui import SUMMARY
lazy from core.analysis.experiments.catalog import get_experiment_spec
lazy from core.analysis.experiments.experiment import Experiment

EXPORT_SUFFIXES = (".png", ".svg", ".pdf", ".gif", ".html", ".csv")


class CommandLineParser(ArgumentParser):
    @override
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


class StoreOnceAction(Action):
    """Rejects a repeated option, whose first value would otherwise be discarded."""

    @override
    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: Any, option: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) is not None:
            parser.error(f"{option} is given more than once.")
        if values == "":
            parser.error(f"{option} needs a value that is not empty.")
        setattr(namespace, self.dest, values)


def parse_arguments(arguments: Sequence[str] | None) -> Namespace:
    """An option that is not given is None, or False if it is a flag."""
    experiment_parser = CommandLineParser(add_help=False, allow_abbrev=False)
    experiment_parser.add_argument("--experiment", action=StoreOnceAction)
    experiment = experiment_parser.parse_known_args(arguments)[0].experiment
    return create_parser(experiment).parse_intermixed_args(arguments)


def create_parser(experiment: str | None = None) -> CommandLineParser:
    """The settings of `experiment` replace the exercise options, whose names they share."""
    parser = CommandLineParser(prog="hebbscope", description=f"{SUMMARY}.", allow_abbrev=False)
    files_help = "a .hebb document, a .toml lesson, or pattern files to store in a new network"
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help=files_help)
    add_option = partial(parser.add_argument, action=StoreOnceAction)
    add_flag = partial(parser.add_argument, action="store_true")
    add_option("--shape", metavar="ROWSxCOLS", help="of a pattern, where the file does not say")
    add_flag("--attention", help="store the pictures or vectors in an attention network")
    add_option("--lesson", metavar="NAME", help="open a lesson of the course")
    add_flag("--list-lessons", help="list the course, and exit")
    add_option(
        "--experiment", metavar="NAME", help="run an experiment; add --help for its settings"
    )
    add_option(
        "--menu-entry",
        choices=("install", "remove"),
        help="add or remove the menu entry, the icon and the .hebb association, and exit",
    )
    add_flag("--version", help="show the version, and exit")
    _add_export_options(parser)
    if experiment is None:
        _add_exercise_options(parser)
    else:
        _add_experiment_options(parser, experiment)
    return parser


def format_option(name: str) -> str:
    """The option whose value is the attribute `name` of the parsed arguments."""
    return f"--{name.replace('_', '-')}"


def apply_options[S: Struct](defaults: S, options: Namespace) -> S:
    """`defaults`, with each parameter that is given as an option validated and set."""
    settings = defaults
    for name in get_parameters(type(defaults)):
        if (text := getattr(options, name)) is not None:
            try:
                settings = with_value(settings, name, text)
            except InputError as error:
                raise InputError(f"{format_option(name)}: {error}") from error
    return settings


def get_experiment_settings(options: Namespace) -> Experiment:
    return apply_options(get_experiment_spec(options.experiment).settings, options)


def _add_export_options(parser: CommandLineParser) -> None:
    group = parser.add_argument_group("export, with no window and no display")
    add_option = partial(group.add_argument, action=StoreOnceAction)
    add_flag = partial(group.add_argument, action="store_true")
    suffixes = " ".join(EXPORT_SUFFIXES)
    add_option("--export", type=Path, metavar="OUT", help=f"the file to write: {suffixes}")
    add_option(
        "--view",
        metavar="NAME",
        help="what to draw, such as canvas, energy or panels; "
        "for a .csv, updates, states, attractors or weights",
    )
    add_option("--step", type=int, metavar="NUMBER", help="which step of a lesson, counted from 1")
    add_flag("--run", help="draw the end of the run or the step, not its start")
    add_flag("--dark", help="draw in the dark theme")
    add_flag("--slides", help="write a lesson as 16:9 slides, to a .pdf")
    add_option("--size", metavar="WIDTHxHEIGHT", help="of a figure, in pixels")
    add_option("--font-size", metavar="PIXELS", help="of a figure's ordinary text; default: 13")
    add_flag("--transparent", help="leave out a figure's background")


def _add_exercise_options(parser: CommandLineParser) -> None:
    description = "With --export SHEET.pdf, which also writes SHEET-solution.pdf."
    group = parser.add_argument_group("calculate an example", description)
    add_option = partial(group.add_argument, action=StoreOnceAction)
    add_option(
        "--exercise", metavar="KIND", help="hopfield, associator, or own for the network in FILE"
    )
    add_option("--neurons", metavar="NUMBER", help="in the network, or in layer f")
    add_option("--patterns", metavar="NUMBER", help="how many memories, or pairs")
    add_option("--seed", metavar="NUMBER", help="the same seed gives the same sheet")
    _add_class_set_options(parser)


def _add_class_set_options(parser: CommandLineParser) -> None:
    description = (
        "With --exercise hopfield or associator, and --roster or --count. --export CLASS.pdf also "
        "writes CLASS-key.pdf, which alone states the seed. Without --seed, the seed is random."
    )
    group = parser.add_argument_group("a class set", description)
    add_option = partial(group.add_argument, action=StoreOnceAction)
    add_option("--roster", type=Path, metavar="NAMES", help="a .csv, .xlsx or text file of names")
    add_option("--count", metavar="NUMBER", help="how many sheets, with a line for the name")
    add_option("--header", metavar="TEXT", help="printed on every sheet")
    add_option("--outcome", metavar="KIND", help="recall (default), spurious or cycle")
    add_option("--units", metavar="KIND", help="bipolar (default) or binary")
    add_option("--ties", metavar="RULE", help="when v = 0: keep (default), up or down")
    add_option("--gamma", metavar="SCALE", help="of the weights: 1 (default), 1/N, 1/P or other")
    add_option("--rate", metavar="NUMBER", help="for --gamma other or an associator; default 0.5")
    add_option("--energy-factor", metavar="FACTOR", help="1/2 (default) or 1")
    add_option("--update", metavar="KIND", help="sequential (default) or synchronous")
    add_option("--order", metavar="LIST", help="of sequential updates, such as 2,4,3,1")
    group.add_argument("--self-connections", action="store_true", help="keep the diagonal weights")


def _add_experiment_options(parser: CommandLineParser, experiment: str) -> None:
    catalog_entry = get_experiment_spec(experiment)
    group = parser.add_argument_group(f"settings of {experiment}", catalog_entry.description)
    add_option = partial(group.add_argument, action=StoreOnceAction)
    for name, parameter in get_parameters(type(catalog_entry.settings)).items():
        choices = f" ({', '.join(parameter.choices)})" if parameter.choices else ""
        help_text = f"{parameter.help}{choices}. Default: {getattr(catalog_entry.settings, name)}"
        nargs = "?" if parameter.value_type is bool else None  # a bare flag means true
        add_option(
            format_option(name),
            metavar="VALUE",
            help=help_text,
            nargs=nargs,
            const=nargs and "true",
        )
    add_option("--chart", metavar="NUMBER", help="The chart to show, counted from 1, or all")
