import pytest
from msgspec.structs import replace

from core.document.document import Document
from core.hopfield import sampling
from core.hopfield.rules import Covariance, Dense, Hebb, Perceptron, Projection
from core.models.hopfield import metrics
from core.models.hopfield.cues import AddNoise, ShowMemory
from core.models.hopfield.memories import StoreRandom
from core.models.hopfield.presets import create_network


@pytest.mark.parametrize("size", [30, 250])  # the update loop, and the block update
@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"update": "random", "temperature": 0.8},
        {"update": "sequential", "units": "binary"},
        {"temperature": 2.0, "cooling": True, "cooling_sweeps": 2},
        {"sequence": 2.0, "delay": 1},
        {"rule": Projection()},
        {"rule": Perceptron(), "temperature": 0.5},
        {"rule": Covariance(), "units": "binary"},
        {"rule": Dense()},
        {"rule": Dense("exponential")},
    ],
    ids=str,
)
def test_accumulated_metrics_match_measured_metrics(monkeypatch, size, changes):
    monkeypatch.setattr(metrics, "MAX_MEASURED_NEURONS", 0)
    monkeypatch.setattr(sampling, "_MAX_CHUNK_UPDATES", 50)
    cued = AddNoise(30).apply(ShowMemory(0).apply(StoreRandom(3).apply(create_network(size))))
    document, end_clock = replace(cued, **changes).advance_steps(2), 3 * size
    assert metrics.should_accumulate_metrics(document.run, 7)
    samples = dict(document.sample_metrics(7, end_clock))
    expected = dict(Document.sample_metrics(document, 7, end_clock))
    assert list(samples) == list(expected) and len(samples) > 2
    tolerance = 0 if document.rule == Hebb() else 1e-11
    for clock, values in samples.items():
        assert values == pytest.approx(expected[clock], rel=tolerance, abs=tolerance)
