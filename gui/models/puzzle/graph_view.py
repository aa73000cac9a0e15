"""The canvas as a small panel beside the board."""

from gui.shell.session import Session
from gui.views.canvas.canvas import Canvas


class GraphView(Canvas):
    has_text = False  # the board shows the status

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.setMinimumSize(80, 80)
