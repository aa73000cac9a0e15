"""The dialog that selects and previews the subject of an exported figure."""

from collections.abc import Callable
from typing import cast

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QDialog, QLineEdit

from core.errors import InputError
from core.parameters import get_parameters, with_values
from gui.shell.window.main_window import MainWindow
from gui.teaching.export import actions, figure_layout
from gui.widgets.factories import (
    commit_pending_input,
    create_button,
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
)
from gui.widgets.forms import ChoiceBox, ParameterChanges, ParameterForm
from gui.widgets.rendering.figures import render_image
from gui.widgets.rendering.settings import FigureSettings
from gui.widgets.tasks import Task
from gui.widgets.theme import get_theme, scale_length

PREVIEW_SIZE = (520, 330)


class FigureDialog(QDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Export a figure")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window = window
        self._pending_task: Task | None = None
        self.finished.connect(self._cancel_pending_task)
        subjects = figure_layout.list_subjects(window.panel_area)
        self.subject_choice = ChoiceBox(
            "Figure", "What the figure shows", subjects, self._select_subject
        )
        self.settings = FigureSettings()
        self.form = ParameterForm(
            self.settings, list(get_parameters(FigureSettings)), self._change_settings
        )
        self.form.setFixedWidth(scale_length(200))
        cast(QLineEdit, self.form.controls["size"]).setPlaceholderText("automatic")
        self.size_label = create_label(role="muted", wrap=True)
        self.preview = create_label(role="muted", wrap=True)
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFixedSize(*map(scale_length, PREVIEW_SIZE))
        self.copy_button = create_button(
            "Copy", "Put it on the clipboard as a picture", self._copy_figure
        )
        self.save_button = create_button(
            "Save…", "Save it as PNG, SVG or PDF", self._save_figure, "primary"
        )
        self.save_button.setDefault(True)
        cancel_button = create_button("Cancel", "Close without exporting", self.reject)
        note = create_label("SVG and PDF stay sharp at any size.", "muted")
        heading = create_row_layout(
            create_label("Export a figure", "title"), 24, self.subject_choice
        )
        heading.setStretchFactor(self.subject_choice, 1)
        frame = create_frame(create_column_layout(self.preview, margin=10), "well")
        buttons = create_row_layout(note, None, cancel_button, self.copy_button, self.save_button)
        body = create_row_layout(
            frame, create_column_layout(self.form, self.size_label, None), spacing=14
        )
        self.setLayout(create_column_layout(heading, body, buttons, spacing=14, margin=18))
        self._select_subject(figure_layout.get_default_subject(window.panel_area))
        self.open()

    def _select_subject(self, subject: str) -> None:
        self.subject = subject
        self.subject_choice.display_value(subject)
        self._cancel_pending_task()
        self._show_message("Working it out…")
        try:
            self._pending_task = figure_layout.call_when_ready(
                self._window.panel_area, subject, self._show_preview
            )
        except InputError as error:
            self._show_message(str(error))

    def _change_settings(self, changes: ParameterChanges, gesture: object) -> None:
        settings = with_values(self.settings, changes)
        settings.parse_size()  # The form reports its error.
        self.settings = settings
        self.form.display_values(settings)
        self._select_subject(self.subject)

    def _show_preview(self) -> None:
        try:
            self.preview.setPixmap(self._render_preview())
        except InputError as error:
            self._show_message(str(error))
        else:
            self._set_export_enabled(True)

    def _show_message(self, text: str) -> None:
        self.preview.setText(text)
        self.size_label.clear()
        self._set_export_enabled(False)

    def _set_export_enabled(self, is_enabled: bool) -> None:
        for control in (self.copy_button, self.save_button):
            control.setEnabled(is_enabled)

    def _cancel_pending_task(self) -> None:
        if self._pending_task:
            self._pending_task.cancel()

    def _render_preview(self) -> QPixmap:
        pixel_ratio, panel_area = self.devicePixelRatioF(), self._window.panel_area
        with figure_layout.compose_figure(panel_area, self.subject, self.settings) as figure:
            size = figure.size.scaled(
                self.preview.size().boundedTo(figure.size), Qt.AspectRatioMode.KeepAspectRatio
            )
            # Twice the needed resolution, so that thin lines stay visible.
            image = render_image(figure, 2 * pixel_ratio * size.width() / figure.size.width())
        png_size = figure.size * figure.png_pixel_ratio
        self.size_label.setText(f"As PNG: {png_size.width()} × {png_size.height()} pixels")
        preview = QPixmap(size * pixel_ratio)
        with QPainter(preview) as painter:
            _draw_checkerboard(painter, preview.rect())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(preview.rect(), image)
        preview.setDevicePixelRatio(pixel_ratio)
        return preview

    def _copy_figure(self) -> None:
        self._finish_with(actions.copy_figure)

    def _save_figure(self) -> None:
        self._finish_with(actions.export_figure)

    def _finish_with(self, export: Callable[[MainWindow, str, FigureSettings], None]) -> None:
        commit_pending_input()
        if self.form.focus_invalid_field():
            return
        window, subject, settings = self._window, self.subject, self.settings
        self.accept()  # deletes the dialog
        with window.session.report_input_errors():
            export(window, subject, settings)


def _draw_checkerboard(painter: QPainter, rect: QRect) -> None:
    """Draw the pattern that shows through a transparent figure."""
    brush = QBrush(QColor(get_theme().border), Qt.BrushStyle.Dense4Pattern)
    brush.setTransform(QTransform.fromScale(8, 8))
    painter.setRenderHint(QPainter.RenderHint.NonCosmeticBrushPatterns)
    painter.fillRect(rect, get_theme().card)
    painter.fillRect(rect, brush)
