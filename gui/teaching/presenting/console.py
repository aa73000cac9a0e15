"""The presenter's own window: notes, the next step, the step list and a timer."""

from collections.abc import Callable, Mapping
from typing import override

from PySide6.QtCore import QElapsedTimer, QEvent, Qt, QTime, QTimer
from PySide6.QtGui import QAction, QGuiApplication
from PySide6.QtWidgets import QListWidget, QWidget

from core.lessons.course import find_next_lesson
from core.lessons.markup import render_plain_text
from core.lessons.player import LessonPlayer
from gui.shell.session import Session
from gui.teaching.lessons.outline import list_step_titles
from gui.teaching.presenting.toolbar import create_action_button
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_frame,
    create_label,
    create_row_layout,
    create_scroll_area,
    escape_mnemonics,
)
from gui.widgets.guard import guard_event_handlers

# The application's font scale is meant for the projector.
_STYLE_SHEET = """
#presenter-console { background: palette(base); border: 1px solid palette(placeholder-text); }
QWidget { font-size: 15px; }
QLabel[role="eyebrow"] { font-size: 13px; }
QLabel[role="heading"] { font-size: 17px; }
QLabel[role="title"], QLabel[role="body"] { font-size: 21px; }
QLabel[role="headline"] { font-size: 30px; }
QListWidget { border: none; }
QListWidget::item { padding: 4px; }
"""


def format_duration(seconds: int) -> str:
    """`4:07`, `1:04:07`."""
    hours, minutes = divmod(seconds // 60, 60)
    return f"{hours}:{minutes:02}:{seconds % 60:02}" if hours else f"{minutes}:{seconds % 60:02}"


def describe_next_step(player: LessonPlayer) -> tuple[str, str]:
    """Return the title of what follows the open step, and its question or task if it has one."""
    if player.is_last_step:
        listing = find_next_lesson(player.lesson)
        return (f"Lesson: {listing.title}", listing.summary) if listing else ("The end", "")
    step = player.lesson.steps[player.step_index + 1]
    detail = "Asks a question" if step.question else "Sets a task" if step.task else ""
    return render_plain_text(step.title), detail


@guard_event_handlers
class PresenterConsole(QWidget):
    """On the audience's screen, it covers the notes until the presenter uncovers them."""

    def __init__(
        self,
        audience_window: QWidget,
        session: Session,
        actions: Mapping[str, QAction],
        go_to_step: Callable[[int], object],
    ) -> None:
        super().__init__(audience_window, Qt.WindowType.Window)
        self.setObjectName("presenter-console")
        self.setWindowTitle("Presenter — Hebbscope")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.setStyleSheet(_STYLE_SHEET)
        self._audience_window, self._session = audience_window, session
        self._is_uncovered, self._content_key = False, object()
        self._elapsed_timer = QElapsedTimer()
        self._clock_timer = QTimer(self, interval=250)
        self._clock_timer.timeout.connect(self._update_clock)
        self.timer_label, self._clock_label = create_label(role="headline"), create_label()
        self._position_label = create_label(role="eyebrow", wrap=True)
        self._title_label = create_label(role="title", wrap=True)
        self.notes_label = create_label(role="body", wrap=True)
        self.uncover_button = create_button(
            "Show my notes on this screen", "The audience will see them too", self._show_notes
        )
        self.next_label = create_label(role="heading", wrap=True)
        self._next_detail_label = create_label(wrap=True)
        self.step_list = QListWidget()
        self.step_list.setAccessibleName("Steps")
        self.step_list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.step_list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.step_list.clicked.connect(lambda index: go_to_step(index.row()))
        self.forward_button = create_button("", "Go on", actions["forward"].trigger, "primary")
        self._swap_button = create_action_button(actions["swap-screens"], "")
        self._create_layout(actions)
        self.resize(900, 500)
        self._restart_timer()

    def _create_layout(self, actions: Mapping[str, QAction]) -> None:
        notes = create_column_layout(
            self.notes_label, create_row_layout(self.uncover_button, None), None
        )
        next_step = create_column_layout(
            create_label("Next", "eyebrow"),
            self.next_label,
            self._next_detail_label,
            spacing=2,
            margin=12,
        )
        main_column = create_column_layout(
            self._position_label,
            self._title_label,
            create_scroll_area(notes),
            create_frame(next_step, "well"),
        )
        restart_button = create_button("Restart", "Set the timer to 0", self._restart_timer, "link")
        side_column = create_column_layout(
            create_row_layout(
                self.timer_label, restart_button, None, self._clock_label, spacing=12
            ),
            self.step_list,
        )
        body = create_row_layout(main_column, side_column, spacing=24)
        body.setStretch(0, 2)
        body.setStretch(1, 1)
        footer = create_row_layout(
            create_action_button(actions["backward"], ""),
            self.forward_button,
            None,
            create_action_button(actions["blank"], ""),
            self._swap_button,
        )
        self.setLayout(create_column_layout(body, footer, spacing=14, margin=18))

    @property
    def are_notes_covered(self) -> bool:
        """Uses the geometry, since `screen()` changes only after most of the window has moved."""
        audience_rect = self._audience_window.screen().geometry()
        return self.geometry().intersects(audience_rect) and not self._is_uncovered

    def set_forward_text(self, text: str) -> None:
        self.forward_button.setText(escape_mnemonics(text))

    def sync_with_session(self) -> None:
        player = self._session.workspace.open_player
        content_key = (player, player and player.step_index, self.are_notes_covered)
        self._swap_button.setVisible(len(QGuiApplication.screens()) > 1)
        if content_key == self._content_key:
            return
        self._content_key = content_key
        self.uncover_button.setVisible(player is not None and self.are_notes_covered)
        self.step_list.clear()
        if player is None:
            texts = ("", self._session.document.title, "Only a lesson has notes.", "", "")
        else:
            self.step_list.addItems(list_step_titles(player))
            self.step_list.setCurrentRow(player.step_index)
            texts = (
                f"{player.position_text} · {player.lesson.title}",
                render_plain_text(player.step.title),
                self._format_notes(player),
                *describe_next_step(player),
            )
        labels = (self._position_label, self._title_label, self.notes_label, self.next_label)
        for label, text in zip((*labels, self._next_detail_label), texts, strict=True):
            label.setText(text)

    def _format_notes(self, player: LessonPlayer) -> str:
        if self.are_notes_covered:
            return "Your notes are covered, because the audience sees this screen."
        step = player.step
        answer = f"Answer: {render_plain_text(step.question.answer)}" if step.question else ""
        paragraphs = [step.notes.strip(), answer]
        return "\n\n".join(filter(None, paragraphs)) or "This step has no notes."

    def _show_notes(self) -> None:
        self._is_uncovered = True
        self.forward_button.setFocus()  # Qt would pass the focus to the timer's Restart.
        self.sync_with_session()

    def _restart_timer(self) -> None:
        self._elapsed_timer.start()
        self._update_clock()

    def _update_clock(self) -> None:
        self.sync_with_session()  # The presentation may have moved, as when a screen is unplugged.
        self.timer_label.setText(format_duration(self._elapsed_timer.elapsed() // 1000))
        self._clock_label.setText(QTime.currentTime().toString("HH:mm"))

    @override
    def showEvent(self, event: QEvent) -> None:
        self._clock_timer.start()
        self._update_clock()
        self.setFocus()  # Otherwise Space would press the first button.
        self.sync_with_session()

    @override
    def hideEvent(self, event: QEvent) -> None:
        self._clock_timer.stop()
        self._is_uncovered = False
        self._session.request_frame()

    @override
    def resizeEvent(self, event: QEvent) -> None:
        self.sync_with_session()

    @override
    def moveEvent(self, event: QEvent) -> None:
        self.sync_with_session()  # It may have moved to the audience's screen.
