"""The limit on the computation that one lesson asks for, over all of its steps.

Costs are estimated from sizes, never timed, so a lesson that opens on one machine opens on all.
"""

from core.document.document import Document
from core.errors import InputError
from core.lessons.facts import find_fact
from core.lessons.schema import AdvanceCommand
from core.limits import MAX_LESSON_OPERATIONS

_MOVE_COST = 1_000_000
_EDIT_COST_PER_NEURON = 50
_NAME_COMPARISON_COST = 500
# A run that may end early gets the longer of these before its full length must fit the budget.
_PROBE_COST, _PROBE_SWEEPS = 200_000_000, 30


class Budget:
    def __init__(self, spent: int = 0) -> None:
        self.spent = spent

    def charge_document(self, document: Document, previous: Document | None) -> None:
        """Charge for the edit that made `document` from `previous`, and for preparing it."""
        edit_cost = _MOVE_COST + _EDIT_COST_PER_NEURON * document.size
        self.charge_cost(edit_cost + document.estimate_preparation_cost(previous))

    def charge_name_lookups(self, document: Document, references: tuple[object, ...]) -> None:
        """Charge for a linear search for each string in `references`."""
        if name_count := sum(isinstance(reference, str) for reference in references):
            candidate_count = 1 + len(document.list_name_candidates(""))
            self.charge_cost(name_count * candidate_count * _NAME_COMPARISON_COST)

    def charge_fact(self, document: Document, expression: str) -> None:
        self.charge_cost(find_fact(document, expression)[0].estimate_cost(document))

    def charge_updates(self, document: Document, update_count: int) -> None:
        self.charge_cost(_estimate_run_cost(document, update_count))

    def check_remaining_run(
        self, move: AdvanceCommand, document: Document, done_count: int
    ) -> None:
        """Refuse a run that has not ended after `done_count` updates, if its rest does not fit."""
        is_probed = (
            done_count >= _PROBE_SWEEPS * document.ticks_per_sweep
            and _estimate_run_cost(document, done_count) >= _PROBE_COST
        )
        if is_probed or document.runs_forever:
            Budget(self.spent).charge_updates(document, move.count_updates(document) - done_count)

    def charge_cost(self, cost: int) -> None:
        self.spent += cost
        if self.spent > MAX_LESSON_OPERATIONS.maximum:
            raise WorkLimitError(
                f"The limit is {MAX_LESSON_OPERATIONS.maximum:,} "
                f"{MAX_LESSON_OPERATIONS.description}, and this "
                f"needs {self.spent:,}. Use shorter runs, fewer steps or a smaller model."
            )


class WorkLimitError(InputError):
    """The lesson exceeds `MAX_LESSON_OPERATIONS`."""


def _estimate_run_cost(document: Document, update_count: int) -> int:
    return document.estimate_sweep_cost() * update_count // document.ticks_per_sweep
