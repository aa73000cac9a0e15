"""The list of a lesson's steps, which replaces the text beside a slide."""

from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QListWidget

from core.lessons.markup import render_plain_text
from core.lessons.player import LessonPlayer
from gui.shell.session import Session


def list_step_titles(player: LessonPlayer) -> list[str]:
    titles = (render_plain_text(step.title) for step in player.lesson.steps)
    return [f"{number}  {title}" for number, title in enumerate(titles, 1)]


class StepOutline(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Steps")
        self.setProperty("role", "picker")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Page Up and Page Down change the step.
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.clicked.connect(self._go_to_row)

    def display_steps(self, player: LessonPlayer) -> None:
        self.clear()
        self.addItems(list_step_titles(player))
        self.setCurrentRow(player.step_index)

    def _go_to_row(self, index: QModelIndex) -> None:
        self._session.enqueue_action(partial(self._session.go_to_step, index.row()))
