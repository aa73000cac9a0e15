"""The ring against its literal equations, its theory and its reference values."""

import math

import numpy as np
import pytest

from core.document.edits import FlipNeurons, SetActivity, SetParameter, SetWeight, apply_edit
from core.errors import InputError
from core.files import hebb
from core.files.weights import replace_weights
from core.jobs import run_job
from core.models.catalog import create_circuit
from core.models.ring import comparisons, measurements, theory
from core.models.ring.document import RingDocument
from core.models.ring.edits import ApplyCue
from tests.core.models.printed_equations import (
    check_equations,
    get_status_text,
    get_worksheet_lines,
)

NOISY_RING = RingDocument(noise=0.5, seed=2, cue_angle=0)


def finish_run(document):
    end = document.advance_steps(30_000)
    assert end.has_ended
    return end


def decode_ring(fields):
    text = f'{{"format": "hebbscope", "version": 1, "document": {{"model": "ring", {fields}}}}}'
    return hebb.decode_document(text.encode())


def test_steps_match_literal_equations_across_end_of_cue():
    size, j0, j1, velocity = 9, -1.5, 3.5, 0.2
    document = RingDocument(neurons=size, j0=j0, j1=j1, velocity=velocity, cue_duration=1)
    angles, rates = [math.tau * i / size for i in range(size)], [1 / (1 - j0)] * size

    def compute_field(a, step):
        weights = [j0 + j1 * math.cos(a - b) + velocity * j1 * math.sin(a - b) for b in angles]
        cue = 0.5 * math.cos(a - math.pi / 4) * (step < 20)
        return math.sumprod(weights, rates) / size + 1 + cue

    for step in range(50):
        fields = [compute_field(angle, step) for angle in angles]
        rates = [r + 0.05 * (max(0, v) - r) for r, v in zip(rates, fields, strict=True)]
    assert document.advance_steps(50).rates == pytest.approx(rates, abs=1e-11)


@pytest.mark.parametrize(
    ("j1", "half_width", "predicted", "measured", "active_count", "energy"),
    [
        (2.1, 144.3, 0.7292, 0.7290, 51, -0.1683),
        (3, 105.4, 1.0639, 1.0638, 37, -0.1943),
        (4, 90, math.pi / 2, 1.5709, 32, -0.25),
    ],
)
def test_bump_has_reference_values(j1, half_width, predicted, measured, active_count, energy):
    end = finish_run(RingDocument(j1=j1, cue_angle=math.degrees(1) if j1 == 4 else 45))
    assert math.degrees(theory.compute_half_width(j1)) == pytest.approx(half_width, abs=0.05)
    actual = (end.steady_state.peak, end.peak, end.energy / 64)
    assert actual == pytest.approx((predicted, measured, energy), abs=2e-4)
    assert (end.fields > 0).sum() == active_count
    profile = run_job(comparisons.compare_profile(end))
    expected_rates = np.interp(profile.measured[0], *profile.predicted)
    assert profile.measured[1] == pytest.approx(expected_rates, abs=0.01)


def test_minimal_document_converges_and_cue_moves_bump():
    end = finish_run(decode_ring('"j1": 4'))
    assert end.compute_metrics()["peak"] == pytest.approx(math.pi / 2, abs=0.002)
    assert get_status_text(end) == "The bump rests at 45°, with no cue"
    moved = finish_run(apply_edit(ApplyCue(-300), RingDocument().advance_steps(50)))
    assert (moved.cue_angle, moved.heading) == pytest.approx((60, 60), abs=math.degrees(0.05))


def test_bump_slides_by_at_most_reference_angle():
    angles = np.linspace(0, 360 / 64, 9)[1:4]  # between one neuron and the midpoint to the next
    slides = [finish_run(RingDocument(cue_angle=angle)).heading - angle for angle in angles]
    assert 0.03 < np.radians(np.abs(slides).max()) <= 0.04


def test_activity_is_flat_below_critical_coupling_or_without_cue():
    end = finish_run(RingDocument(j1=1.9))
    assert end.rates == pytest.approx(np.full(64, 1 / 3), abs=1e-4)
    assert get_status_text(end) == "No bump: the ring has forgotten the cue"
    assert get_status_text(RingDocument(cue_strength=0)).startswith("Flat but unstable")
    assert not RingDocument().has_bump


@pytest.mark.parametrize("document", [NOISY_RING, RingDocument(j0=-10, j1=10, noise=3, neurons=8)])
def test_energy_never_rises_under_steady_input(document):
    energies = [metrics["energy"] for _, metrics in document.sample_metrics(1, 500)]
    assert np.delete(np.diff(energies), 198).max() < 1e-12  # the cue ends at step 200


def test_velocity_turns_bump_at_predicted_speed_and_voids_energy():
    document = RingDocument(velocity=0.1)
    velocities, speeds = run_job(comparisons.compare_speeds(document)).measured
    assert speeds == pytest.approx(velocities, rel=0.02, abs=1e-9)
    assert speeds[velocities == 0.1] == pytest.approx(0.09997, abs=1e-4)
    assert create_circuit(document).get_warnings() == ["Asymmetric weights: E no longer applies"]
    assert not create_circuit(NOISY_RING).get_warnings()


def test_noise_leaves_few_resting_points_and_theory_predicts_drift():
    assert len(run_job(measurements.find_resting_points(RingDocument())).headings) == 16
    points = run_job(measurements.find_resting_points(NOISY_RING))
    assert (len(points.headings), points.unsettled_count) == (3, 0)
    assert np.abs(np.subtract(points.headings, finish_run(NOISY_RING).heading)).min() < 0.1
    predicted, measured = run_job(comparisons.compare_drift(NOISY_RING))
    assert np.corrcoef(measured[1], np.interp(measured[0], *predicted))[0, 1] > 0.95
    assert measured[1].std() == pytest.approx(predicted[1].std(), rel=0.15)


def test_measured_peaks_follow_theory():
    j1_values, peaks = run_job(comparisons.compare_peaks(RingDocument(j0=-3, input=2))).measured
    expected = [theory.find_steady_state(-3, j1, 2).peak for j1 in j1_values]
    assert len(peaks) > 10 and peaks == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(
    "document",
    [
        RingDocument(j1=8),
        RingDocument(j0=2, j1=0, velocity=0.5),
        RingDocument(given=np.full((64, 64), 100.0)),
    ],
)
def test_runaway_activity_stops_with_message_and_finite_values(document):
    end = finish_run(document)
    assert get_status_text(end).startswith("Runaway activity")
    assert create_circuit(end).get_warnings()[0].startswith("Excitation outweighs inhibition")
    assert np.isfinite([*end.compute_metrics().values()]).all()
    for topic in comparisons.TOPICS.values():
        assert all(np.isfinite(points).all() for points in run_job(topic.compare(end)))
    assert not run_job(measurements.find_resting_points(end)).headings
    assert apply_edit(SetParameter("input", 2), end).clock == 0


def test_worked_sums_hold_as_printed():
    for clock in (0, 30, 250, 600):
        document = NOISY_RING.advance_steps(clock)
        for neuron in (None, 20, 33):
            lines = get_worksheet_lines(document, neuron)
            assert check_equations(lines) + "".join(lines).count("≈") == 3
        next_rate = float(get_worksheet_lines(document, 3)[-1].rpartition(" ")[2])
        assert next_rate == pytest.approx(document.advance_steps(1).rates[3], rel=1e-3)


def test_imported_weights_are_exact_and_fitted_for_theory():
    weights = RingDocument(j0=-3, j1=5).weights
    imported = replace_weights(RingDocument(velocity=0.2, noise=1), weights)
    assert np.array_equal(imported.weights, weights) and (imported.j0, imported.j1) == (-3, 5)
    for edit in (SetParameter("j1", 2), SetParameter("neurons", 32)):
        with pytest.raises(InputError, match="Restore"):
            apply_edit(edit, imported)
    assert apply_edit(SetWeight(0, 0, -90), imported).can_overshoot


def test_reset_restores_rates_that_were_set_by_hand():
    edited = apply_edit(FlipNeurons((1,)), apply_edit(SetActivity(0, 0.5), RingDocument()))
    assert edited.advance_steps(9).reset().rates[:3] == pytest.approx([0.5, 0, 1 / 3])


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ('"neurons": 257', "256"),
        ('"state": [1, 2]', "`state` has shape 2; expected 64"),
        ('"neurons": 8, "start": [-1, 0, 0, 0, 0, 0, 0, 0]', "`start` has the rate −1"),
        ('"pins": [[0, 64, 1]]', "expected 0 to 63"),
        ('"pins": [[0, 1, 1e300]]', "expected at most 100"),
        ('"cue_clock": 5', "`cue_clock` is 5"),
    ],
)
def test_invalid_document_is_refused_with_its_cause(fields, message):
    with pytest.raises(InputError, match=message):
        decode_ring(fields)
