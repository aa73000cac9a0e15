"""An epoch of a restricted Boltzmann machine beside scikit-learn's `BernoulliRBM`, in CPU time.

Both make one weight update for each batch from one sweep of sampling: five matrix products of the
same sizes. scikit-learn computes in the precision of its input, so both precisions are listed.
"""

from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec

import numpy as np

from benchmarks.timing import BenchmarkResult, format_duration, measure_alternately, print_table
from core.arrays import Bools, to_spins
from core.models.boltzmann.document import BoltzmannDocument

PATTERN_COUNT, VISIBLE_COUNT, HIDDEN_COUNT = 10_000, 784, 100
TARGET_RATIO = 2
ROUND_COUNT = 3


def create_peer_epoch(pixels: Bools, batch: int, dtype: str) -> Callable[[], object]:
    from sklearn.neural_network import BernoulliRBM

    peer = BernoulliRBM(HIDDEN_COUNT, learning_rate=0.01, batch_size=batch, n_iter=1)
    return partial(peer.fit, pixels.astype(dtype))


def compare_with_scikit_learn(pixels: Bools, batch: int, dtype: str) -> BenchmarkResult:
    document = BoltzmannDocument(
        data=to_spins(pixels),
        hidden=HIDDEN_COUNT,
        restricted=True,
        averages="sampled",
        gamma=0.0025,  # equivalent to 0.01 with 0/1 units
        spread=0.01,
        sweeps=1,
        batch=batch,
        updates=PATTERN_COUNT // batch,
    )
    run_epoch = partial(document.advance_steps, document.updates)
    name = f"an epoch of {PATTERN_COUNT:,} patterns, {VISIBLE_COUNT}×{HIDDEN_COUNT}, batch {batch}"
    target = f"{TARGET_RATIO}× scikit-learn on {dtype}"
    if not find_spec("sklearn"):
        [own_time] = measure_alternately([run_epoch], ROUND_COUNT)
        measured = f"{format_duration(own_time)} (scikit-learn is not installed)"
        return BenchmarkResult(name, measured, target, None)
    run_peer_epoch = create_peer_epoch(pixels, batch, dtype)
    own_time, peer_time = measure_alternately([run_epoch, run_peer_epoch], ROUND_COUNT)
    ratio = peer_time / own_time
    measured = f"{format_duration(own_time)} against {format_duration(peer_time)}: {ratio:.2f}×"
    return BenchmarkResult(name, measured, target, ratio >= TARGET_RATIO)


def run_benchmarks() -> Iterator[BenchmarkResult]:
    pixels = np.random.default_rng(1).random((PATTERN_COUNT, VISIBLE_COUNT)) < 0.15
    for batch in (10, 100):  # the defaults of scikit-learn and of Hebbscope
        for dtype in ("float64", "float32"):
            yield compare_with_scikit_learn(pixels, batch, dtype)


if __name__ == "__main__":
    print_table(run_benchmarks())
