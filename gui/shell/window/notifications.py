"""Non-modal notifications, at the bottom of the window."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, QRect, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from gui.shell.dispatcher import Dispatcher, Notification
from gui.widgets.factories import create_button, create_label, create_row_layout, set_icon
from gui.widgets.theme import get_theme, scale_length

MAX_VISIBLE_CARDS = 3
MIN_STACKING_HEIGHT = 560  # unscaled pixels; shorter panels shrink for one persistent card only
MAX_TEXT_LENGTH = 700  # characters


class NotificationOverlay:
    def __init__(self, dispatcher: Dispatcher, parent: QWidget, central_panel: QWidget) -> None:
        self._dispatcher, self._parent, self._central_panel = dispatcher, parent, central_panel
        self.cards: dict[QFrame, Notification] = {}
        self._strip_height = 0  # of the margin that `parent` keeps for the persistent cards

    @property
    def texts(self) -> list[str]:
        return [notification.text for notification in self.cards.values()]

    def show_notification(self, notification: Notification) -> None:
        if notification in self.cards.values():
            return
        if not notification.is_persistent:
            self.dismiss_transient_cards()
        if notification.replaces_same_text:
            for card in [
                card for card, existing in self.cards.items() if existing.text == notification.text
            ]:
                self.dismiss_card(card)
        card = self._create_card(notification)
        self.cards[card] = notification
        if not notification.is_persistent:
            timeout_seconds = (10 if notification.is_error else 3) + len(notification.text) / 20
            QTimer.singleShot(round(1000 * timeout_seconds), card, partial(self.dismiss_card, card))
        self.update_layout()

    def dismiss_card(self, card: QFrame) -> None:
        if self.cards.pop(card, None):
            card.hide()
            card.deleteLater()
            self.update_layout()

    def dismiss_errors(self) -> None:
        for card, notification in list(self.cards.items()):
            if notification.is_error and not notification.is_persistent:
                self.dismiss_card(card)

    def dismiss_transient_cards(self) -> bool:
        transient_cards = [
            card for card, notification in self.cards.items() if not notification.is_persistent
        ]
        for card in transient_cards:
            self.dismiss_card(card)
        return bool(transient_cards)

    def update_layout(self) -> None:
        """Give persistent cards a strip below the panels, and overlay the others on the canvas."""
        persistent_cards = [card for card, each in self.cards.items() if each.is_persistent]
        transient_cards = [card for card, each in self.cards.items() if not each.is_persistent]
        if not (self.cards or self._strip_height):
            return
        is_short = self._parent.height() < scale_length(MIN_STACKING_HEIGHT)
        area = self._parent.rect()
        strip_height = self._stack_cards(
            persistent_cards, area, 1 if is_short else MAX_VISIBLE_CARDS
        )
        if strip_height != self._strip_height:
            self._strip_height = strip_height
            self._parent.setContentsMargins(0, 0, 0, strip_height)
        if self._central_panel.isVisible():
            origin = self._central_panel.mapTo(self._parent, QPoint())
            area = QRect(origin, self._central_panel.size())
        area.setBottom(min(area.bottom(), self._parent.height() - strip_height))
        self._stack_cards(transient_cards, area, MAX_VISIBLE_CARDS)

    def _stack_cards(self, cards: list[QFrame], area: QRect, max_count: int) -> int:
        """Stack the newest `max_count` of `cards` upwards in `area`. Return their total height."""
        total_height = 0
        for index, card in enumerate(reversed(cards)):
            card.setVisible(index < max_count)
            if index < max_count:
                width = min(self._compute_preferred_width(card), area.width() - 16)
                height = card.heightForWidth(width)
                total_height += height + 6
                left = area.center().x() - width // 2
                card.setGeometry(left, area.bottom() - total_height, width, height)
                card.raise_()
        return total_height

    def _compute_preferred_width(self, card: QFrame) -> int:
        notification = self.cards[card]
        if notification.buttons:
            return scale_length(900 if notification.is_persistent else 640)
        text_width = card.fontMetrics().horizontalAdvance(notification.text[:MAX_TEXT_LENGTH])
        return min(text_width + scale_length(76), scale_length(640))

    def _create_card(self, notification: Notification) -> QFrame:
        card = QFrame(self._parent)
        card.setObjectName("notice")
        card.setProperty("role", "error" if notification.is_error else "notice")

        def handle_click(action: Callable[[], object]) -> None:
            self.dismiss_card(card)
            with self._dispatcher.report_input_errors():
                action()

        text_label = create_label(
            notification.text[:MAX_TEXT_LENGTH] + "…" * (len(notification.text) > MAX_TEXT_LENGTH),
            wrap=True,
        )
        text_label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        action_buttons = [
            create_button(text, text, partial(handle_click, action), "" if index else "primary")
            for index, (text, action) in enumerate(notification.buttons)
        ]
        close_button = create_button(
            "", "Dismiss this message", partial(self.dismiss_card, card), "quiet"
        )
        set_icon(close_button, "close", get_theme().muted)
        layout = create_row_layout(text_label, *action_buttons, close_button, spacing=8, margin=7)
        layout.setStretch(0, 1)
        card.setLayout(layout)
        card.ensurePolished()
        return card
