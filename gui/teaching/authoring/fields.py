"""The widgets of the step panel: text fields with a preview and an error, and removable rows."""

import math
import time
from collections.abc import Callable, Sequence
from functools import partial
from typing import override

from PySide6.QtCore import QEvent, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QTextCursor
from PySide6.QtWidgets import QLabel, QPushButton, QSizePolicy, QTextEdit, QWidget

from core.lessons.markup import parse_markup, render_html
from gui.widgets.factories import (
    ElidedLabel,
    clear_layout,
    create_button,
    create_column_layout,
    create_label,
    create_row_layout,
    format_tooltip,
    set_icon,
    set_role,
)
from gui.widgets.guard import guard_event_handlers
from gui.widgets.theme import get_theme

UNDO_PAUSE_SECONDS = 2.0  # a longer pause in typing starts a new undo step
MAX_LISTED_ROWS = 40
MAX_PREVIEW_LENGTH = 4000  # characters
_HISTORY_KEYS = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)

# Receives the text, and a token that is identical throughout one burst of typing.
type TextCallback = Callable[[str, object], object]


@guard_event_handlers
class TextBox(QTextEdit):
    """Plain text that grows with its content, and reports every change."""

    def __init__(
        self, name: str, placeholder: str, on_change: TextCallback, min_line_count: int = 0
    ) -> None:
        """With `min_line_count` 0, Return ends the input instead of starting a line."""
        super().__init__(acceptRichText=False, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self.setPlaceholderText(placeholder)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._on_change, self._min_line_count = on_change, min_line_count
        self._gesture, self._change_time = object(), -math.inf
        self._displayed_text = ""  # Qt may normalise it, so it cannot be read back.
        self.textChanged.connect(self._report_change)
        self.document().documentLayout().documentSizeChanged.connect(self._fit_height)
        self._fit_height()

    def display_text(self, text: str) -> None:
        if text != self._displayed_text:
            self._displayed_text = text
            with QSignalBlocker(self):
                self.setPlainText(text)
            self.moveCursor(QTextCursor.MoveOperation.End)

    def _report_change(self) -> None:
        text = self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
        if text != self._displayed_text:
            if time.monotonic() - self._change_time > UNDO_PAUSE_SECONDS:
                self._gesture = object()
            self._displayed_text, self._change_time = text, time.monotonic()
            self._on_change(text, self._gesture)

    def _fit_height(self) -> None:
        min_height = self.fontMetrics().lineSpacing() * max(1, self._min_line_count) + 8
        self.setFixedHeight(math.ceil(max(self.document().size().height(), min_height)) + 4)

    @override
    def event(self, event: QEvent) -> bool:
        """Undo and Redo go to the window, since the lesson has one history."""
        is_override = event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent)
        if is_override and isinstance(event, QKeyEvent) and any(map(event.matches, _HISTORY_KEYS)):
            event.ignore()
            return True
        return super().event(event)

    @override
    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not self._min_line_count:
            self._focus_next_box()
        else:
            super().keyPressEvent(event)

    def _focus_next_box(self) -> None:
        widget = self.nextInFocusChain()
        while widget and not (isinstance(widget, TextBox) and widget.isVisible()):
            widget = widget.nextInFocusChain()
        (widget or self).setFocus()


class ErrorLabel(QLabel):
    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", "danger")
        self.hide()

    def display_error(self, message: str) -> None:
        self.setText(message.replace("`", ""))
        self.setHidden(not message)


class TextField(QWidget):
    """A captioned `TextBox`. The preview appears only if the markup changes how the text reads."""

    def __init__(self, caption: str, box: TextBox, link: QPushButton | None = None) -> None:
        super().__init__()
        self.box, self.link, self.error_label = box, link, ErrorLabel()
        self.preview_label = create_label(role="preview", wrap=True)
        self.preview_label.setTextFormat(Qt.TextFormat.RichText)
        self.preview_label.hide()
        heading = create_row_layout(create_label(caption, "eyebrow"), None, *filter(None, [link]))
        self.setLayout(
            create_column_layout(heading, box, self.preview_label, self.error_label, spacing=3)
        )

    def display_result(self, substituted_text: str, error: str) -> None:
        """`substituted_text` is the markup with its facts filled in; empty for no preview."""
        markup = substituted_text[:MAX_PREVIEW_LENGTH]
        words = [word for spans in parse_markup(markup) for s in spans for word in s.text.split()]
        is_different = bool(markup) and words != self.box.toPlainText()[:MAX_PREVIEW_LENGTH].split()
        self.preview_label.setText(render_html(markup) if is_different else "")
        self.preview_label.setHidden(not is_different)
        self.error_label.display_error(error)
        set_role(self.box, "invalid" if error else "")


def create_link(text: str, tooltip: str, on_click: Callable[[], object], name: str) -> QPushButton:
    link = create_button(text, tooltip, on_click, "small-link")
    link.setObjectName(name)
    return link


def create_remove_button(tooltip: str, on_click: Callable[[], object]) -> QPushButton:
    button = create_button("", tooltip, on_click, "quiet")
    set_icon(button, "close", get_theme().muted)
    button.setIconSize(button.iconSize() * 0.7)
    return button


class RowList(QWidget):
    """A caption with links, one removable row per item, and an error."""

    def __init__(
        self, caption: str, on_remove: Callable[[int], object], *links: QPushButton
    ) -> None:
        super().__init__()
        self._on_remove, self.error_label = on_remove, ErrorLabel()
        self._rows_layout = create_column_layout(spacing=0)
        self.captions: Sequence[str] = ()
        self.remove_buttons: list[QPushButton] = []
        heading = create_row_layout(create_label(caption, "eyebrow"), None, *links, spacing=10)
        self.setLayout(
            create_column_layout(heading, self._rows_layout, self.error_label, spacing=2)
        )
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)

    def display_rows(self, captions: Sequence[str], error: str) -> None:
        self.error_label.display_error(error)
        if captions == self.captions:
            return
        self.captions, self.remove_buttons = captions, []
        clear_layout(self._rows_layout)
        if (first_index := max(0, len(captions) - MAX_LISTED_ROWS)) > 0:
            self._rows_layout.addWidget(create_label(f"{first_index:,} earlier ones", "muted"))
        for index, caption in list(enumerate(captions))[first_index:]:
            label = ElidedLabel()
            label.setText(caption)
            label.setToolTip(format_tooltip(caption))
            button = create_remove_button(f"Remove: {caption}", partial(self._on_remove, index))
            self.remove_buttons.append(button)
            row = create_row_layout(label, button)
            row.setStretch(0, 1)
            self._rows_layout.addLayout(row)
