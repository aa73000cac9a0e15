"""The result of a view's job, recomputed when its inputs change."""

from collections.abc import Callable

from core.document.document import is_shallow_equal
from core.jobs import Job
from gui.shell.view import View


class CachedJob[T]:
    """Runs as the task of `view`. List `result` among the view's dependencies."""

    def __init__(self, view: View) -> None:
        self.result: T | None = None  # None while the job runs
        self._view = view
        self._cache_key: object = None

    def request_result(self, cache_key: object, create_job: Callable[[], Job[T]]) -> None:
        """Start the job if `cache_key` has changed, or if hiding the view cancelled it."""
        task = self._view.task
        is_cancelled = self.result is None and not (task and task.is_active)
        if is_cancelled or not is_shallow_equal(cache_key, self._cache_key):
            self._cache_key, self.result = cache_key, None
            self._view.start_job(create_job(), self._store_result)

    def clear_result(self) -> None:
        if self._view.task:
            self._view.task.cancel()
        self.result = None

    def _store_result(self, result: T) -> None:
        self.result = result
        self._view.session.request_frame()
