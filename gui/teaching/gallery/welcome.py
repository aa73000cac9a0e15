"""The Learn tab, which links to the course until the user opens a lesson or dismisses it."""

from functools import partial
from typing import override
from weakref import WeakSet

from PySide6.QtGui import QResizeEvent

from core.lessons.course import list_lessons
from gui.shell.context import WindowContext
from gui.shell.session import Session
from gui.shell.view import View
from gui.teaching.gallery.cards import LessonCard
from gui.widgets.factories import (
    create_button,
    create_column_layout,
    create_label,
    create_scroll_area,
)
from gui.widgets.theme import scale_length

DISMISSED_SETTING_KEY = "knows-the-course"
MIN_HEADING_VIEW_HEIGHT = 410  # a lower view gives the heading's space to the card
_welcome_sessions: WeakSet[Session] = WeakSet()


def should_show_welcome(session: Session) -> bool:
    return session in _welcome_sessions


def show_welcome_tab(window: WindowContext) -> None:
    """Show the tab unless dismissed. Opening a document hides it; a lesson dismisses it."""
    session, initial_editor = window.session, window.session.editor

    def handle_session_change() -> None:
        if session.player:
            dismiss_welcome_tab(window)
            session.changed.disconnect(handle_session_change)
        elif session.editor is not initial_editor and should_show_welcome(session):
            _welcome_sessions.discard(session)
            session.request_frame()

    if not window.settings.contains(DISMISSED_SETTING_KEY):
        _welcome_sessions.add(session)
        session.changed.connect(handle_session_change)
        window.panel_area.sync_with_session()


def dismiss_welcome_tab(window: WindowContext) -> None:
    window.settings.setValue(DISMISSED_SETTING_KEY, True)
    _welcome_sessions.discard(window.session)
    window.session.request_frame()


class WelcomeView(View):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        card = LessonCard(list_lessons()[0])
        card.action_requested.connect(self._trigger_action)
        introduction = (
            "The network beside this is live: click a neuron, then press Run. Or start the course:"
        )
        gallery_text = f"See all {len(list_lessons())} lessons"
        gallery_button = create_button(
            gallery_text, "Open the gallery", partial(self._trigger_action, "gallery"), "primary"
        )
        gallery_button.setObjectName("see-lessons")
        hide_button = create_button(
            "Hide this tab", "The course stays in the Lessons menu", self._dismiss_tab, "link"
        )
        hide_button.setObjectName("hide-learn")
        self._heading = create_label("How do neurons remember?", "title", wrap=True)
        content = create_column_layout(
            self._heading,
            create_label(introduction, "body", wrap=True),
            card,
            gallery_button,
            None,
            hide_button,
            spacing=10,
        )
        self.setLayout(create_column_layout(create_scroll_area(content)))

    @override
    def get_dependencies(self) -> tuple[object, ...]:
        return ()

    @override
    def resizeEvent(self, event: QResizeEvent) -> None:
        self._heading.setVisible(self.height() >= scale_length(MIN_HEADING_VIEW_HEIGHT))

    def _trigger_action(self, action_id: str) -> None:
        self.context.action_manager.trigger_action(action_id)

    def _dismiss_tab(self) -> None:
        dismiss_welcome_tab(self.context)
