"""Runs independent jobs on several cores: in the calling process, and in worker processes.

Workers are plain subprocesses, because `multiprocessing` would import the user's script or the GUI
again in each. They live only as long as one call, and exit when their standard input closes, so
none outlives a killed parent. Pickles travel only through these private pipes.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from functools import partial
from typing import IO, Any, Literal

from core.jobs import Job

# Takes an item and a callback, to which the job passes each of its outputs.
type StreamingJobFactory[Item, Output] = Callable[[Item, Callable[[Output], None]], Job[None]]
type _MessageKind = Literal["progress", "output", "error", "done"]

MAX_PROCESS_COUNT = 8
_START_DELAY_SECONDS = 0.03  # shorter work starts no worker
_WORKER_NICENESS = 5  # so that the GUI thread of the parent keeps its frame rate
_POLL_SECONDS = 0.002
_PROGRESS_INTERVAL_SECONDS = 0.05
_WORKER_SOURCE = (
    "import gc, signal; signal.signal(signal.SIGINT, signal.SIG_IGN); "
    "gc.disable(); "  # until the imports are done, which then take a sixth less time
    "from core.process_pool import serve_requests; serve_requests()"
)
_WORKER_VARIABLES = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
) | {
    # glibc then reuses the memory of freed arrays; page faults otherwise take a tenth of the time.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}


def get_process_count() -> int:
    """The default number of processes, including the caller. `PYTHON_CPU_COUNT` overrides it."""
    return min(os.process_cpu_count() or 1, MAX_PROCESS_COUNT)


def stream_jobs[Item, Output](
    create_job: StreamingJobFactory[Item, Output],
    items: Sequence[Item],
    on_output: Callable[[Output], object],
    process_count: int | None = None,
) -> Job[None]:
    """Run `create_job(item, emit)` for each of `items`, and pass what it emits to `on_output`.

    Outputs and errors arrive in the order of `items`, in the thread that runs this job, for any
    `process_count`. `create_job` is pickled once per worker, so bind shared data to it with
    `partial`. Closing this job kills the workers.
    """
    batch = _Batch(create_job, items, on_output)
    worker_count = min(process_count or get_process_count(), len(items)) - 1
    start_time = time.monotonic()
    workers: list[_Worker] = []
    try:
        while (index := batch.claim_index()) is not None:
            with closing(batch.run_item(index)) as job:
                for _ in job:
                    is_due = time.monotonic() - start_time >= _START_DELAY_SECONDS
                    if is_due and len(workers) < worker_count and batch.unclaimed_indices:
                        workers.append(_Worker(batch))
                    yield batch.deliver_messages()
            yield batch.deliver_messages()
        while batch.delivered_count < len(items):
            batch.has_messages.wait(_POLL_SECONDS)
            yield batch.deliver_messages()
    finally:
        for worker in workers:
            worker.stop_process()


class _Batch:
    """The items of one call, and the messages about them. Any thread may claim and post."""

    def __init__(
        self,
        create_job: StreamingJobFactory[Any, Any],
        items: Sequence[Any],
        on_output: Callable[[Any], object],
    ) -> None:
        self.create_job, self.items, self._on_output = create_job, items, on_output
        self.unclaimed_indices = deque(range(len(items)))
        self.delivered_count = 0
        self.has_messages = threading.Event()
        self._messages: dict[int, deque[tuple[_MessageKind, Any]]] = {}
        self._item_progress = [0.0] * len(items)
        self._progress_sum = 0.0
        self._lock = threading.Lock()

    def claim_index(self) -> int | None:
        with self._lock:
            return self.unclaimed_indices.popleft() if self.unclaimed_indices else None

    def run_item(self, index: int) -> Job[None]:
        return _run_item(self.create_job, self.items[index], partial(self.post_message, index))

    def post_message(self, index: int, kind: _MessageKind, value: Any) -> None:
        with self._lock:
            if kind in ("progress", "done") and value > self._item_progress[index]:
                self._progress_sum += value - self._item_progress[index]
                self._item_progress[index] = value
            if kind == "error":
                self.unclaimed_indices.clear()
            if kind != "progress":
                self._messages.setdefault(index, deque()).append((kind, value))
                self.has_messages.set()

    def deliver_messages(self) -> float:
        """Deliver the messages that no unfinished item precedes. Return the total progress."""
        if self.has_messages.is_set():
            self.has_messages.clear()
            while messages := self._messages.get(self.delivered_count):
                kind, value = messages.popleft()
                if kind == "error":
                    raise value
                if kind == "output":
                    self._on_output(value)
                else:
                    del self._messages[self.delivered_count]
                    self.delivered_count += 1
        is_finished = self.delivered_count == len(self.items)
        return 1.0 if is_finished else min(1.0, self._progress_sum / len(self.items))


def _run_item(
    create_job: StreamingJobFactory[Any, Any],
    item: object,
    post_message: Callable[[_MessageKind, Any], None],
) -> Job[None]:
    """Run the job of `item`, and post its outputs and progress, then "done" or "error"."""
    report_time = time.monotonic()
    try:
        with closing(create_job(item, partial(post_message, "output"))) as job:
            for progress in job:
                if time.monotonic() >= report_time:
                    report_time = time.monotonic() + _PROGRESS_INTERVAL_SECONDS
                    post_message("progress", progress)
                yield progress
    except Exception as error:
        post_message("error", error)
    else:
        post_message("done", 1.0)


class _Worker:
    """A worker process, and the thread that sends it items and receives its messages."""

    def __init__(self, batch: _Batch) -> None:
        factory_pickle = pickle.dumps(batch.create_job)  # in this thread, which may mutate caches
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _WORKER_SOURCE],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _WORKER_VARIABLES | {"PYTHONPATH": os.pathsep.join(sys.path)},
            process_group=0,  # Ctrl+C reaches only the parent, even while the worker starts
        )
        threading.Thread(
            target=self._exchange_messages, args=(batch, factory_pickle), daemon=True
        ).start()

    def stop_process(self) -> None:
        self._process.kill()

    def _exchange_messages(self, batch: _Batch, factory_pickle: bytes) -> None:
        process, index = self._process, None
        assert process.stdin and process.stdout
        try:
            process.stdin.write(factory_pickle)
            process.stdin.flush()
            pickle.load(process.stdout)  # the worker claims no item until it has started
            while (index := batch.claim_index()) is not None:
                _send_object(process.stdin, batch.items[index])
                kind = "progress"
                while kind not in ("done", "error"):
                    kind, value = pickle.load(process.stdout)
                    batch.post_message(index, kind, value)
        except EOFError, OSError, pickle.UnpicklingError:
            if index is not None:
                message = f"A worker process ended with exit status {process.wait()}."
                batch.post_message(index, "error", ChildProcessError(message))
        except Exception as error:  # an unpicklable item or reply
            assert index is not None
            batch.post_message(index, "error", error)
        finally:
            with suppress(BrokenPipeError), process:  # closes the pipes and reaps the process
                process.kill()


def _send_object(stream: IO[bytes], value: object) -> None:
    stream.write(pickle.dumps(value))
    stream.flush()


def serve_requests() -> None:
    """The main function of a worker: receive the job factory, then run each item received."""
    if sys.platform != "win32":
        os.nice(_WORKER_NICENESS)
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    requests: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def read_requests() -> None:
        try:
            with suppress(EOFError, pickle.UnpicklingError):  # the parent has ended
                while True:
                    requests.put(pickle.load(sys.stdin.buffer))
        finally:
            os._exit(0)

    threading.Thread(target=read_requests, daemon=True).start()
    create_job = requests.get()
    gc.freeze()
    gc.enable()
    try:
        _send_object(replies, None)
        while True:
            item = requests.get()
            for _ in _run_item(create_job, item, lambda *message: _send_object(replies, message)):
                pass
    except BrokenPipeError:
        os._exit(0)
