"""The interface through which the pattern list shows and edits a model's named patterns."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from core.arrays import Floats
from core.document.edits import Edit


class PatternCommand(NamedTuple):
    edit: Edit[Any]
    starts_run: bool = False


class PatternMenuItem(NamedTuple):
    text: str
    command: PatternCommand
    submenu: str = ""
    icon: str = ""


class NamedPatterns(Protocol):
    """One list of a document. It is a protocol because each model saves its own field names.

    A class that inherits from it gets the defaults. `index` is an index into `names`.
    """

    title: str  # the heading, such as "Known odours"
    tooltip: str  # what a click on a row does
    names: Sequence[str]
    add_tooltip: str = ""  # empty if the list has no Add button
    max_visible_rows: int = 4

    @property
    def cache_key(self) -> object:
        """The inputs of the list that a run changes. Cheap, since every frame reads it."""
        return None

    @property
    def display_key(self) -> object:
        """All that the rows show, so that other edits need no repaint. None always repaints."""
        return None

    def find_active_index(self) -> int | None:
        """Return the row to highlight."""
        return None

    def get_pattern(self, index: int) -> Floats | None:
        """Return the vector, or the grey or RGB picture from 0 to 1, to draw beside the name."""
        return None

    def get_icon(self, index: int) -> str:
        return ""

    def create_activation(self, index: int, options: Any) -> PatternCommand:
        """Return the command for a click. `options` holds the values of `PatternList.options`."""

    def create_rename_edit(self, index: int, name: str) -> Edit[Any]: ...

    def create_remove_edit(self, index: int) -> Edit[Any]: ...

    def get_name_prompt(self) -> str:
        """Return the prompt that Add shows, or "" to add without one. May raise `InputError`."""
        return ""

    def create_add_edit(self, name: str) -> Edit[Any]:
        """Required only if `add_tooltip` is set."""
        raise TypeError(f"{type(self).__name__} sets `add_tooltip` without `create_add_edit`.")

    def list_menu_items(self, index: int) -> Sequence[PatternMenuItem]:
        """Return the context menu items that precede Rename and Remove."""
        return ()
