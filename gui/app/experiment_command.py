"""`hebbscope --experiment NAME`: export the results to a file, or show them in the window."""

import argparse
from collections.abc import Callable
from pathlib import Path

from core.analysis.experiments.catalog import get_experiment_spec
from core.analysis.experiments.results import ExperimentResults
from core.document.document import Document
from core.errors import InputError
from core.jobs import Job
from core.models.hopfield.experiment_adapter import create_experiment_subject
from gui.analysis.experiments.feature import get_experiment_view, show_experiments
from gui.analysis.experiments.result_files import save_table
from gui.app.arguments import apply_options, get_experiment_settings
from gui.shell.window.main_window import MainWindow
from gui.widgets.rendering.settings import FigureSettings
lazy from gui.analysis.experiments.charts import save_charts


def _get_chart_index(options: argparse.Namespace, results: ExperimentResults) -> int | None:
    chart_indices = {str(index + 1): index for index in range(len(results.charts))}
    index_by_option = chart_indices | {
        "all": None,
        None: get_experiment_spec(options.experiment).default_chart_index,
    }
    if options.chart not in index_by_option:
        titles = ", ".join(
            f"{text} ({results.charts[index].title})" for text, index in chart_indices.items()
        )
        raise InputError(f"--chart must be {titles} or all, not {options.chart}.")
    return index_by_option[options.chart]


def export_experiment(
    options: argparse.Namespace,
    document: Document | None,
    output_path: Path,
    run_with_progress: Callable[[Job[None], str], object],
) -> None:
    """Run the experiment without showing a window."""
    results = ExperimentResults(
        get_experiment_settings(options), create_experiment_subject(document)
    )
    figure_settings = apply_options(FigureSettings(), options)
    figure_settings.compute_layout_size()  # Reports a bad size before the experiment runs.
    chart_index = _get_chart_index(options, results)
    run_with_progress(results.run_experiment(), get_experiment_spec(options.experiment).title)
    if output_path.suffix.lower() == ".csv":
        save_table([results], output_path)
    else:
        save_charts([results], chart_index, output_path, figure_settings)


def open_experiment(window: MainWindow, options: argparse.Namespace) -> None:
    view = get_experiment_view(window)
    view.start_experiment(options.experiment, get_experiment_settings(options))
    view.select_chart(_get_chart_index(options, view.history.runs[-1]))
    show_experiments(window)
