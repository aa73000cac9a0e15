"""The table form of All states: where the run from each start ends."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.arrays import Spins
from core.models.hopfield.attractors import get_setting_key
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.state_tables import StartTable
from gui.shell.session import Session
from gui.views.paged_widget import PageSource
from gui.views.table_grid import TableGrid
from gui.widgets.factories import set_accessible_text


class StartGrid(TableGrid):
    table: StartTable

    def __init__(
        self, session: Session, parent: QWidget, on_select: Callable[[Spins], object]
    ) -> None:
        super().__init__(session)
        self.setParent(parent)
        self.is_row_emphasized = lambda row: row[0] == row[1]
        self.item_activated.connect(lambda code: on_select(self.table.encoding.decode_state(code)))
        set_accessible_text(
            self,
            "Where each start ends",
            "Steps count the updates up to the last flip, or up to a cycle's first state. "
            "States of attractors are bold. Click a row to start there",
        )

    def display_document(self, document: HopfieldDocument) -> None:
        self.table = table = StartTable(document)
        key = *get_setting_key(document), document.seed, document.memory_names
        self.set_columns(table.header, table.signed_columns)
        self.display_source(
            PageSource(key, table.row_count, table.compute_rows),
            table.encoding.encode_state(document.initial_state),
        )
