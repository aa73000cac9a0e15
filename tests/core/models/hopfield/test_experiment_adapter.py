"""A document created from a data point has the network and cue that were measured."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.experiments.capacity import CapacityExperiment
from core.analysis.experiments.damage import AsymmetryExperiment, DamageExperiment
from core.analysis.experiments.noise import NoiseExperiment
from core.analysis.experiments.recall_test import MAX_SWEEPS
from core.analysis.experiments.results import ExperimentResults
from core.analysis.experiments.sequences import SequenceExperiment
from core.analysis.experiments.spurious import SpuriousStatesExperiment
from core.analysis.experiments.thermal import TemperatureExperiment
from core.hopfield.transforms import KillNeurons, find_dead_neurons
from core.jobs import run_job
from core.models.hopfield.experiment_adapter import create_experiment_subject, create_trial_document
from core.models.hopfield.memories import create_picture_network
from core.patterns.cues import draw_random_spins
from core.random_stream import RandomStream


def run_experiment(experiment, user_document=None):
    results = ExperimentResults(experiment, create_experiment_subject(user_document))
    run_job(results.run_experiment())
    return results


def compute_replayed_overlap(trial, user_document=None):
    document = create_trial_document(trial, "A trial", user_document)
    document.validate_fields()
    final_document = document.advance_steps(MAX_SWEEPS * document.ticks_per_sweep)
    alive_mask = ~find_dead_neurons(document.transforms, document.size)
    assert (final_document.state[~alive_mask] == -1).all()
    return (final_document.state * document.patterns[trial.cue.memory_indices[0]])[
        alive_mask
    ].mean()


@pytest.mark.parametrize(
    "experiment",
    [
        CapacityExperiment("61, 200", "0.2, 0.4", units="both", networks=2),
        CapacityExperiment("50", "0.6", rule="storkey", networks=2),
        NoiseExperiment(flipped="0.3, 0.45", neurons=80, networks=2),
        DamageExperiment(40, 0.2, cues=2, networks=1),
        AsymmetryExperiment(50, "0.2", cues=3, networks=2),
    ],
    ids=lambda experiment: type(experiment).__name__,
)
def test_trial_document_reproduces_measured_overlap(experiment):
    for point in run_experiment(experiment).points:
        trial, overlap = point.select_trial("overlap")
        assert compute_replayed_overlap(trial) == pytest.approx(overlap)


def test_mixture_trial_document_converges_to_mixture():
    point = run_experiment(
        SpuriousStatesExperiment(memories=5, dreams="0, 10, 30", networks=1)
    ).points[4]
    document = create_trial_document(point.select_trial("mixture", target_value=1)[0], "A trial")
    assert document.transforms[0].dreams == 30
    assert document.advance_steps(10_000).verdict.kind == "mixture"


def test_incremental_unlearning_matches_unlearning_from_scratch():
    incremental = run_experiment(
        SpuriousStatesExperiment(memories=20, dreams="100, 200, 300", networks=1)
    ).points[4]
    from_scratch = run_experiment(
        SpuriousStatesExperiment(memories=20, dreams="300", networks=1)
    ).points[0]
    assert [incremental.select_trial(metric, 1) for metric in from_scratch.metric_names] == [
        from_scratch.select_trial(metric, 1) for metric in from_scratch.metric_names
    ]
    assert incremental.get_value("other") == from_scratch.get_value("other")


def test_trial_document_reproduces_noise_when_temperature_is_positive():
    trial, measured = (
        run_experiment(TemperatureExperiment("0.7", 100, sweeps=9, networks=2))
        .points[0]
        .select_trial("overlap")
    )
    document = create_trial_document(trial, "A trial")
    overlaps = [document.advance_steps(100 * sweep).run.overlaps[0] for sweep in range(4, 10)]
    assert np.mean(overlaps) == pytest.approx(measured)


def test_sequence_trial_document_has_delayed_weights():
    trial, _ = (
        run_experiment(SequenceExperiment("1.5", "4", 200, 3, networks=1))
        .points[0]
        .select_trial("played")
    )
    document = create_trial_document(trial, "A trial")
    nearest_memories = [
        document.advance_steps(200 * sweeps).run.overlaps.argmax() for sweeps in (3, 7, 11)
    ]
    assert nearest_memories == [1, 2, 0]


def test_experiment_uses_memories_and_transforms_of_user_document():
    pixels = draw_random_spins(300, RandomStream(0)).reshape(3, 10, 10)
    user_document = replace(
        create_picture_network(pixels, ["Cat", "Dog", "Owl"]), transforms=(KillNeurons(0.3),)
    )
    user_document = replace(
        user_document, temperature=2.0, update="synchronous", clamped=np.ones(100, bool)
    )
    results = run_experiment(NoiseExperiment("mine", "0.1, 0.45", networks=2), user_document)
    assert [line.label for line in results.charts[0].lines] == ["Cat", "Dog", "Owl"]
    assert [point.get_value("recalled") for point in results.points[:3]] == [1, 1, 1]
    for point in results.points:
        trial, overlap = point.select_trial("overlap")
        assert compute_replayed_overlap(trial, user_document) == pytest.approx(overlap)
