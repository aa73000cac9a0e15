"""Experiment view: selection, live charts, settings, and opening a data point's trial."""

from collections.abc import Callable
from functools import partial
from typing import override

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from core.analysis.experiments.experiment import Experiment
from core.analysis.experiments.overlay import OverlayPoint
from core.analysis.experiments.results import ExperimentResults, build_results_table
from core.models.hopfield.experiment_adapter import create_experiment_subject
from core.numbers import format_count
from core.parameters import with_values
from core.tables import Table
from gui.analysis.experiments.charts import ChartGrid, save_charts
from gui.analysis.experiments.picker import ExperimentPicker, create_picker_menu
from gui.analysis.experiments.result_files import RESULT_FORMATS, save_table
from gui.analysis.experiments.run_history import ExperimentHistory
from gui.analysis.experiments.settings import ExperimentSettings
from gui.analysis.experiments.trial_loader import open_trial
from gui.shell.files import dialogs
from gui.shell.session import Session
from gui.shell.view import View
from gui.widgets.factories import (
    STRETCH,
    ElidedLabel,
    LayoutItem,
    clear_layout,
    create_button,
    create_column_layout,
    create_frame,
    create_label,
    create_menu_button,
    create_row_layout,
    create_scroll_area,
    set_role,
)
from gui.widgets.forms import ParameterChanges
from gui.widgets.tasks import Task
from gui.widgets.theme import scale_length

REDRAWS_PER_SECOND = 6  # per chart, while an experiment is running
HINT = "Click a point to open its network and cue · bars are standard errors"


class ExperimentView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._histories: dict[str, ExperimentHistory] = {}
        self.history = self._get_history("capacity")
        self._experiment_task: Task | None = None
        self._chart_cache_key: tuple[object, ...] = ()
        self.figure = ChartGrid()
        self.figure.point_hovered.connect(self._describe_point)
        self.figure.point_selected.connect(self._open_point)
        self.readout_label = ElidedLabel("muted")
        self._describe_point(None)
        self.picker = ExperimentPicker(self.apply_display_option)
        self.picker_button = create_menu_button(
            "Others",
            "Choose another experiment",
            create_picker_menu(self, self.apply_display_option),
        )
        set_role(self.picker_button, "link")
        self._title_label = create_label(role="title", wrap=True)
        self._description_label = create_label(wrap=True)
        self._tab_layout, self._form_layout = create_row_layout(spacing=4), create_column_layout()
        self.tabs: dict[int | None, QPushButton] = {}
        heading_layout = create_row_layout(self._title_label, self.picker_button)
        heading_layout.setStretch(0, 1)
        settings_area = create_scroll_area(
            create_column_layout(
                heading_layout, self._description_label, 4, self._form_layout, STRETCH
            )
        )
        self._settings_sidebar = create_frame(
            create_column_layout(settings_area, *self._create_controls())
        )
        self.settings_button = create_button(
            "Settings", "Show or hide the settings", self._update_responsive_layout, "quiet"
        )
        self.settings_button.setCheckable(True)
        charts_layout = create_column_layout(
            create_row_layout(self._tab_layout, STRETCH, self.settings_button),
            self.figure,
            self.readout_label,
            spacing=6,
        )
        charts_layout.setStretch(1, 1)
        self.setLayout(
            create_row_layout(self.picker, charts_layout, self._settings_sidebar, spacing=16)
        )
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def _create_controls(self) -> list[LayoutItem]:
        self.run_button = create_button(
            "Run again", "Start or cancel this experiment", self._toggle_experiment, "primary"
        )
        tooltip = "Keep this run on the chart when you change a setting"
        self.compare_button = create_button("Compare", tooltip, self._toggle_comparison)
        self.compare_button.setCheckable(True)
        self.clear_button = create_button(
            "Clear", "Show only the latest run", self._clear_retained_runs, "link"
        )
        self.save_button = create_button(
            "Save…", "Save the numbers as CSV, or the chart as a picture", self.export_results
        )
        self.status_label = ElidedLabel("muted")
        status_layout = create_row_layout(self.status_label, self.clear_button)
        status_layout.setStretch(0, 1)
        return [
            status_layout,
            create_row_layout(self.run_button, self.compare_button, self.save_button),
        ]

    @property
    def is_running(self) -> bool:
        return self._experiment_task is not None and self._experiment_task.is_active

    def _get_history(self, name: str) -> ExperimentHistory:
        return self._histories.setdefault(name, ExperimentHistory(name))

    # Starting and stopping

    @override
    def get_display_option(self) -> str:
        return self.history.name if self.history.runs or self.is_running else ""

    @override
    def apply_display_option(self, option: str) -> None:
        """Select the experiment named `option`, and start it unless it is running or finished."""
        history = self._get_history(option)
        if history is not self.history:
            self._cancel_experiment()
            self.history = history
        if not (history.is_finished or self.is_running):
            with self.session.report_input_errors():
                self.start_experiment(option, history.settings)
        self._dependencies = None
        self.session.request_frame()

    def start_experiment(self, name: str, settings: Experiment) -> None:
        document = self.session.document
        results = ExperimentResults(settings, create_experiment_subject(document))
        self._cancel_experiment()
        self.history = self._get_history(name)
        self.history.add_run(results, document)
        title = self.history.catalog_entry.title
        if results.is_expensive:
            self._experiment_task = self.session.start_thread_job(
                results.run_experiment(), lambda _: None, title
            )
        else:
            self._experiment_task = self.session.start_job(
                results.run_experiment(), lambda _: None, title
            )

    def _cancel_experiment(self) -> None:
        if self._experiment_task:
            self._experiment_task.cancel()
        self.session.request_frame()

    def _toggle_experiment(self) -> None:
        if self.is_running:
            self._cancel_experiment()
        else:
            with self.session.report_input_errors():
                self.start_experiment(self.history.name, self.history.settings)

    def _handle_setting_change(self, changes: ParameterChanges, gesture: object) -> None:
        self.start_experiment(self.history.name, with_values(self.history.settings, changes))

    def _toggle_comparison(self) -> None:
        self.history.should_retain_latest = not self.history.should_retain_latest
        self.session.request_frame()

    def _clear_retained_runs(self) -> None:
        self.history.runs = self.history.runs[-1:]
        self.session.request_frame()

    def select_chart(
        self, chart_index: int | None, history: ExperimentHistory | None = None
    ) -> None:
        """A tab passes its `history`: a key press can switch experiments during a click."""
        (history or self.history).chart_index, self._dependencies = chart_index, None
        self.session.request_frame()

    def export_results(self) -> None:
        with self.session.report_input_errors():
            path = dialogs.ask_save_path(
                self.context, "Save the experiment", self.history.name, RESULT_FORMATS
            )
            if path is None:
                return
            if path.suffix.lower() == ".csv":
                save_table(self.history.runs, path)
            else:
                save_charts(self.history.runs, self.history.chart_index, path)
            self.session.post_notification(f"Saved {path.name}.")

    @override
    def create_table(self) -> Table:
        progress = self.history.runs[-1].progress
        note = f"The experiment is {progress:.0%} complete." if progress < 1 else ""
        return Table(*build_results_table(self.history.runs), note=note)

    # Points

    def _describe_point(self, point: OverlayPoint | None) -> None:
        self.readout_label.setText(point.description if point else HINT)
        set_role(self.readout_label, "accent" if point else "muted")

    def _open_point(self, point: OverlayPoint) -> None:
        if self.task and self.task.is_active:
            return  # the displayed chart is about to be replaced
        title = f"{self.history.catalog_entry.title}: {point.location_text}"
        open_trial(
            self.context,
            point.select_trial(),
            title,
            self.history.source_documents.get(point.overlay_line.results),
        )

    # Drawing

    @property
    def _redraw_tick(self) -> int | None:
        """Round-robin counter for live redraws; redrawing all charts at once would drop a frame."""
        ticks_per_second = REDRAWS_PER_SECOND * max(1, len(self.figure.plots))
        return int(self.session.time * ticks_per_second) if self.is_running else None

    @property
    def _is_chart_build_cancelled(self) -> bool:
        return self.task is not None and self.task.is_cancelled

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        history, is_playing = self.history, self.session.playback.is_running
        return (
            history,
            tuple(history.runs),
            history.should_retain_latest,
            self._redraw_tick,
            is_playing,
            self._is_chart_build_cancelled,
        )

    @override
    def apply_style(self) -> None:
        self._settings_sidebar.setFixedWidth(scale_length(262))
        self.picker.setFixedWidth(scale_length(160))
        self._chart_cache_key = ()
        self._update_responsive_layout()

    @override
    def resizeEvent(self, event: object) -> None:
        self._update_responsive_layout()

    @override
    def showEvent(self, event: object) -> None:
        super().showEvent(event)
        self.setFocus()  # otherwise focus moves from the hidden canvas to an arbitrary button

    @override
    def hideEvent(self, event: object) -> None:
        self._dependencies = None  # the experiment continues, shown by the toolbar's progress bar

    def _update_responsive_layout(self) -> None:
        """As the width shrinks, replace the picker with a menu, then collapse the settings."""
        is_wide, is_narrow = self.width() > scale_length(1100), self.width() < scale_length(780)
        self.settings_button.setVisible(is_narrow)
        self._settings_sidebar.setVisible(self.settings_button.isChecked() or not is_narrow)
        self.picker.setVisible(is_wide)
        self.picker_button.setVisible(not is_wide)

    @override
    def refresh_content(self) -> None:
        if self.session.playback.is_running:
            self._handle_playback()
        if not self.history.runs:
            self.apply_display_option(self.history.name)
        if self.isHidden() and self.session.is_realtime:
            self._dependencies = None  # defer the controls and charts by a frame to avoid a stall
            return
        history = self.history
        if self._chart_cache_key[:1] != (history,):
            self._chart_cache_key = (history,)
            self._rebuild_controls()
        if (
            self._chart_cache_key != (history, history.runs, history.chart_index)
            or self._is_chart_build_cancelled
        ):
            self._chart_cache_key = (history, history.runs, history.chart_index)
            self.start_job(
                self.figure.build_charts(history.runs, history.chart_index), lambda _: None
            )
        self.figure.update_points(self._redraw_tick)
        self._sync_controls(history.runs[-1])

    def _handle_playback(self) -> None:
        """Keep playback visible: pause if this view is being shown, else switch to the canvas."""
        if self.isHidden():
            self.session.acquire_playback().pause()
        else:
            self.context.panel_area.select_view("canvas")

    def _rebuild_controls(self) -> None:
        results = self.history.runs[-1]
        self._title_label.setText(self.history.catalog_entry.title)
        self._description_label.setText(self.history.catalog_entry.description)
        clear_layout(self._form_layout)
        self.settings = ExperimentSettings(results.experiment, self._handle_setting_change)
        self.form = self.settings.form
        self._form_layout.addWidget(self.settings)
        clear_layout(self._tab_layout)
        titles: dict[int | None, str] = {
            chart_index: chart.title for chart_index, chart in enumerate(results.charts)
        }
        titles = titles | {None: "All"} if len(titles) > 1 else {}
        self.tabs = {
            chart_index: self._add_tab(title, partial(self.select_chart, chart_index, self.history))
            for chart_index, title in titles.items()
        }

    def _add_tab(self, title: str, on_select: Callable[[], None]) -> QPushButton:
        tab = create_button(title, f"Show the chart: {title.lower()}", on_select, "quiet")
        tab.setCheckable(True)
        self._tab_layout.addWidget(tab)
        return tab

    def _sync_controls(self, results: ExperimentResults) -> None:
        self.picker.display_selection(self.history.name)
        self.settings.display_values(results.experiment)
        for chart_index, tab in self.tabs.items():
            tab.setChecked(chart_index == self.history.chart_index)
        self.run_button.setText("Cancel" if self.is_running else "Run again")
        self.run_button.setAccessibleName(self.run_button.text())
        self.compare_button.setChecked(self.history.should_retain_latest)
        self.clear_button.setVisible(len(self.history.runs) > 1)
        self.status_label.setText(self._format_status(results))

    def _format_status(self, results: ExperimentResults) -> str:
        if self.history.should_retain_latest:
            return "Now change a setting"
        if results.progress < 1:
            return f"{'Running:' if self.is_running else 'Cancelled at'} {results.progress:.0%}"
        trial_count = sum(len(point.condition.cues) * len(point.seeds) for point in results.points)
        return f"Done: {format_count(trial_count, 'trial')}"
