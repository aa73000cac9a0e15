import numpy as np
import pytest
from msgspec.structs import replace

from core.document import replay
from core.document.replay import describe_truncation, run_to_completion
from core.errors import InputError
from core.jobs import run_job
from core.models.cortex.document import CortexDocument
from core.models.eyeblink.document import EyeblinkDocument
from core.models.eyeblink.schedules import ConditioningPhase
from core.models.graded.document import GradedDocument
from core.models.hopfield.document import HopfieldDocument
from core.models.hopfield.presets import create_three_neuron_network
from core.models.synapse.document import SynapseDocument

LONG_SCHEDULE = (ConditioningPhase("paired", 45), ConditioningPhase("alone", 30))


def create_chain(neuron_count, is_symmetric):
    """A flip spreads from the last neuron to the first, against the update order: one a sweep."""
    weights = np.diag(1.1 ** np.arange(neuron_count - 1), 1)
    return HopfieldDocument(
        state=np.array([-1] * (neuron_count - 1) + [1], np.int8),
        clamped=np.arange(neuron_count) == neuron_count - 1,
        given=weights + weights.T * is_symmetric,
        unlocked=not is_symmetric,
        update="sequential",
    )


def create_antisymmetric_pair(update):
    """Neuron 0 copies neuron 1, which opposes neuron 0, so there is no fixed point."""
    weights = np.array([[0.0, 1.0], [-1.0, 0.0]])
    return HopfieldDocument(state=np.ones(2, np.int8), given=weights, unlocked=True, update=update)


@pytest.mark.parametrize(
    "start",
    [
        EyeblinkDocument(schedule=LONG_SCHEDULE),
        EyeblinkDocument(schedule=LONG_SCHEDULE, timed=True),
        CortexDocument(training=(0, 1) * 15, sniff_steps=3),
        GradedDocument(gain=1.05),
        create_chain(40, is_symmetric=True),
        create_chain(40, is_symmetric=False),
    ],
    ids=["eyeblink", "timed", "cortex", "graded", "symmetric", "asymmetric"],
)
def test_long_run_is_computed_to_completion(start):
    expected = start.advance_steps(10**6)
    assert expected.has_ended and expected.clock > replay.DEFAULT_SWEEPS * start.ticks_per_sweep
    timeline = run_job(run_to_completion(start))
    assert (timeline.current.clock, describe_truncation(timeline)) == (expected.clock, "")


def test_finite_run_beyond_the_limit_is_rejected(monkeypatch):
    monkeypatch.setitem(replay.MAX_SWEEPS, "guaranteed", 74)
    with pytest.raises(InputError, match="not ended after 74 trials, which is the limit"):
        run_job(run_to_completion(EyeblinkDocument(schedule=LONG_SCHEDULE)))


@pytest.mark.parametrize(
    ("start", "reason", "length"),
    [
        (replace(create_three_neuron_network(), temperature=1.0), "has no end", "60 updates"),
        (SynapseDocument(), "has no end", "200 steps"),
        (create_antisymmetric_pair("sequential"), "is a cycle", "40 updates"),
        (create_antisymmetric_pair("shuffled"), "does not end within 1,000 sweeps", "40 updates"),
    ],
    ids=["temperature", "synapse", "cycle", "random-order"],
)
def test_non_terminating_run_reports_truncation_length(start, reason, length):
    expected = f"The run {reason}; the export stops after {length}."
    assert describe_truncation(run_job(run_to_completion(start))) == expected


def test_search_for_a_possible_end_is_limited_by_network_size(monkeypatch):
    monkeypatch.setattr(replay, "MAX_SEARCH_UPDATES", 30 * 40)
    timeline = run_job(run_to_completion(create_chain(40, is_symmetric=False)))
    expected = "The run does not end within 30 sweeps; the export stops after 800 updates."
    assert describe_truncation(timeline) == expected
