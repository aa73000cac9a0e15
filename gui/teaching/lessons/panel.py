"""The panel for the current lesson step: text, equation, question or task, and navigation."""

from functools import lru_cache, partial
from typing import override

from PySide6.QtCore import QRect, QSize, Qt, QTimer
from PySide6.QtGui import QFont, QFontMetrics, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QGridLayout, QLabel, QLayout, QPushButton

from core.lessons.course import find_next_lesson
from core.lessons.markup import render_html, render_plain_text
from core.lessons.player import LessonPlayer
from core.lessons.schema import LessonQuestion, LessonTask
from gui.shell.session import Session
from gui.shell.view import View
from gui.teaching.lessons.equation import EquationWidget
from gui.teaching.lessons.loading import load_lesson
from gui.teaching.lessons.outline import StepOutline
from gui.teaching.lessons.subject import estimate_text_length
from gui.widgets.factories import (
    ElidedLabel,
    clear_layout,
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
    create_scroll_area,
    set_icon,
    set_role,  # fmt: skip
)
from gui.widgets.theme import Theme, get_brush, get_font, get_theme, measure_text, scale_length

MIN_CONTENT_WIDTH = 246  # pixels at font scale 1, in the narrowest default layout
# In a presentation, a step with at most this many characters has its text enlarged.
MAX_ZOOMED_TEXT_LENGTH, TEXT_ZOOM = 400, 1.2


def create_markup_label(text: str, role: str = "body") -> QLabel:
    """Return a label for `text` in the markup of `core.lessons.markup`."""
    text_label = create_label(role=role, wrap=True)
    text_label.setTextFormat(Qt.TextFormat.RichText)
    markup = render_html(text).replace("|", "|\N{WORD JOINER}")  # Qt would break |v| after a bar.
    text_label.setText(f"<p style='line-height:118%'>{markup}</p>")
    return text_label


def _create_reason_label(question: LessonQuestion, answer: str | None) -> QLabel:
    """Return the question's reason, prefixed with a verdict if the user chose an `answer`."""
    if answer is None:
        return create_markup_label(question.reason)
    if answer == question.answer:
        return create_markup_label(f"**Yes.** {question.reason}", "good")
    return create_markup_label(f"**Not quite.** {question.reason}", "warn")


@lru_cache(maxsize=24)
def _create_number_icon(number: int, theme: Theme) -> QIcon:
    """Return a key cap with `number`, which is distinct from a choice that is itself a number."""
    pixmap, cap_rect = QPixmap(110, 90), QRect(0, 0, 90, 90)
    pixmap.fill(Qt.GlobalColor.transparent)
    font = QFont(get_font(bold=True))
    font.setPixelSize(62)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(get_brush(theme.muted))
        painter.drawRoundedRect(cap_rect, 22, 22)
        painter.setFont(font)
        painter.setPen(theme.card)
        painter.drawText(cap_rect, Qt.AlignmentFlag.AlignCenter, str(number))
    return QIcon(pixmap)


def go_to_next_step(session: Session) -> None:
    """Go to the next step or, from the last step, to the next lesson of the course."""

    def advance_lesson() -> None:
        player = session.player
        if player and not player.is_last_step:
            session.go_to_step(player.step_index + 1)
        elif player and (listing := find_next_lesson(player.lesson)):
            session.start_blocking_job(
                load_lesson(listing.path, session.view_ids, False),
                session.set_lesson_player,
                "Opening the lesson",
            )
        elif player:
            session.set_lesson_player(None)

    session.enqueue_action(advance_lesson)


def go_to_previous_step(session: Session) -> None:
    def show_previous_step() -> None:
        if player := session.player:
            session.go_to_step(player.step_index - 1)

    session.enqueue_action(show_previous_step)


def leave_lesson(session: Session) -> None:
    session.enqueue_action(partial(session.set_lesson_player, None))


def toggle_autoplay(session: Session) -> None:
    if player := session.player:
        player.is_autoplaying = not player.is_autoplaying
        if player.is_autoplaying and player.is_user_controlled:
            session.go_to_step(player.step_index)
        session.request_frame()


class LessonPanel(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._position_label = ElidedLabel("eyebrow")
        self._leave_button = create_button(
            "", "Leave the lesson, back to your own work", partial(leave_lesson, session), "quiet"
        )
        self._content_layout = create_column_layout(spacing=10)
        self._scroll_area = create_scroll_area(create_column_layout(self._content_layout, None))
        self._scroll_area.verticalScrollBar().rangeChanged.connect(self._scroll_to_new_content)
        self.replay_button = create_button(
            "Replay this step", "Start this step again", session.restart_step, "link"
        )
        self.back_button = create_button(
            "Back", "The step before (Page Up)", partial(go_to_previous_step, session)
        )
        self.autoplay_button = create_button(
            "", "Play the whole lesson hands-free", partial(toggle_autoplay, session)
        )
        self.next_button = create_button(
            "Next", "The next step (Page Down)", partial(go_to_next_step, session), "primary"
        )
        self.autoplay_button.setCheckable(True)
        self.choice_buttons: list[QPushButton] = []
        self._zoom = 1.0
        self.outline = StepOutline(session)
        heading = create_row_layout(self._position_label, self._leave_button)
        heading.setStretch(0, 1)
        footer = create_row_layout(self.back_button, self.autoplay_button, None, self.next_button)
        self.setLayout(
            create_column_layout(
                heading, self._scroll_area, self.outline, self.replay_button, footer, spacing=4
            )
        )

    @property
    def player(self) -> LessonPlayer:
        assert self.session.player is not None
        return self.session.player

    def set_navigation_visible(self, is_visible: bool) -> None:
        buttons = (self._leave_button, self.back_button, self.autoplay_button, self.next_button)
        for widget in (self._position_label, *buttons):
            widget.setVisible(is_visible)

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        player = self.player
        return (
            player,
            player.step_entry_count,
            player.has_open_question,
            player.has_played,
            player.is_awaiting_start,
            player.solution_explanation,
            player.is_user_controlled,
            player.is_autoplaying,
            self.session.is_presenting,
        )

    @override
    def apply_style(self) -> None:
        set_icon(self._leave_button, "close", get_theme().muted)

    @override
    def refresh_content(self) -> None:
        player, step = self.player, self.player.step
        self._position_label.setText(f"{player.position_text} · {player.lesson.title}")
        self._rebuild_content()
        self.back_button.setEnabled(player.step_index > 0)
        self.autoplay_button.setChecked(player.is_autoplaying)
        self.autoplay_button.setText("Stop" if player.is_autoplaying else "Play all")
        self.autoplay_button.setAccessibleName(self.autoplay_button.text())
        has_next = find_next_lesson(player.lesson) is not None if player.is_last_step else True
        self.next_button.setText(
            "Next" if not player.is_last_step else "Next lesson" if has_next else "Finish"
        )
        set_role(self.next_button, "" if player.is_awaiting_answer else "primary")
        is_off_script = player.is_user_controlled and not step.task
        self.replay_button.setText("Return to the lesson" if is_off_script else "Replay this step")
        is_waiting = player.is_awaiting_answer or player.is_awaiting_start
        self.replay_button.setVisible(
            player.is_user_controlled or (bool(step.play) and not is_waiting)
        )
        QTimer.singleShot(0, self, self._scroll_to_new_content)

    def _rebuild_content(self) -> None:
        player, step = self.player, self.player.step
        clear_layout(self._content_layout)
        self.choice_buttons = []
        self._scroll_area.setHidden(step.slide is not None)
        self.outline.setVisible(step.slide is not None)
        if step.slide:  # The slide view shows all of its content.
            self.outline.display_steps(player)
            return
        is_short = estimate_text_length(step) <= MAX_ZOOMED_TEXT_LENGTH
        self._set_zoom(TEXT_ZOOM if self.session.is_presenting and is_short else 1)
        for widget in (
            create_markup_label(step.title, "title"),
            create_markup_label(step.text),
            equation := EquationWidget(self._zoom),
        ):
            self._content_layout.addWidget(widget)
        equation.show_latex(step.equation)
        if step.question:
            self._content_layout.addLayout(self._create_question_layout(step.question))
        if step.after and player.has_played:
            self._content_layout.addWidget(create_markup_label(step.after))
        if step.task and player.has_played:
            self._content_layout.addLayout(self._create_task_layout(step.task))

    def _set_zoom(self, zoom: float) -> None:
        body, button, title = (scale_length(size * zoom) for size in (14, 13, 18))
        style_sheet = (
            ""
            if zoom == 1
            else (
                f"QLabel {{ font-size: {body}px }} QPushButton {{ font-size: {button}px }}"
                f'QLabel[role="title"] {{ font-size: {title}px }}'
            )
        )
        self._zoom = zoom
        if style_sheet != self._scroll_area.styleSheet():
            self._scroll_area.setStyleSheet(style_sheet)

    def _scroll_to_new_content(self) -> None:
        """Scroll to the bottom if content was appended to the step, otherwise to the top."""
        player, scroll_bar = self.session.player, self._scroll_area.verticalScrollBar()
        if player:
            has_new_content = (
                (player.step.question and not player.has_open_question)
                or player.solution_explanation is not None
                or (player.has_played and player.step.play)
            )
            scroll_bar.setValue(scroll_bar.maximum() if has_new_content else 0)

    def _create_question_layout(self, question: LessonQuestion) -> QLayout:
        player = self.player
        for number, choice in enumerate(question.choices, start=1):
            role = self._get_choice_role(question, choice)
            label = render_plain_text(choice)
            text = self._wrap_text(label + {"right": " ✓", "wrong": " ✗"}.get(role, ""))
            choice_button = create_button(
                text,
                f"Answer {number}: {label}",
                partial(self.session.close_question, choice),
                role,
            )
            choice_button.setIcon(_create_number_icon(number, get_theme()))
            choice_button.setIconSize(QSize(scale_length(22), scale_length(18)))
            choice_button.setEnabled(player.has_open_question or bool(role))
            self.choice_buttons.append(choice_button)
        choices_layout, column_count = QGridLayout(), self._count_choice_columns(question)
        choices_layout.setSpacing(5)
        for index, button in enumerate(self.choice_buttons):
            choices_layout.addWidget(button, *divmod(index, column_count))
        layout = create_column_layout(
            create_label("Predict", "accent"),
            create_markup_label(question.prompt),
            choices_layout,
            spacing=6,
        )
        if player.is_answer_revealed:
            layout.addWidget(_create_reason_label(question, player.answer))
        elif not player.has_open_question:
            layout.addWidget(create_label("Now watch.", "muted"))
        return layout

    def _count_choice_columns(self, question: LessonQuestion) -> int:
        """Return the largest of one row, two columns and one column that fits the panel."""
        labels = (f"{render_plain_text(choice)} ✓" for choice in question.choices)
        button_width = (
            max(measure_text(label, 13 * self._zoom)[0] for label in labels) + scale_length(22) + 32
        )
        fitting_count = scale_length(MIN_CONTENT_WIDTH) // button_width
        return next((n for n in (len(question.choices), 2) if n <= fitting_count), 1)

    def _get_choice_role(self, question: LessonQuestion, choice: str) -> str:
        is_chosen = choice == self.player.answer
        if not self.player.is_answer_revealed:
            return "chosen" if is_chosen else ""
        return "right" if choice == question.answer else "wrong" if is_chosen else ""

    def _wrap_text(self, text: str) -> str:
        """Insert line breaks into `text`, because QPushButton does not wrap its label."""
        metrics, lines = QFontMetrics(get_font(13 * self._zoom)), [""]
        for word in text.split():
            if lines[-1] and metrics.horizontalAdvance(f"{lines[-1]} {word}") > scale_length(190):
                lines.append("")
            lines[-1] = f"{lines[-1]} {word}".strip()
        return "\n".join(lines)

    def _create_task_layout(self, task: LessonTask) -> QLayout:
        layout = create_column_layout(
            create_label("Your turn", "accent"), create_markup_label(task.prompt), spacing=6
        )
        if (explanation := self.player.solution_explanation) is not None:
            layout.addWidget(create_markup_label(f"**Done.** {explanation}", "good"))
        else:
            layout.addWidget(
                create_button("Show me", "Play one solution", self.session.show_solution, "link")
            )
        return layout
