import numpy as np
import pytest
from msgspec.structs import replace

from core import InputError
from core.document.edits import SetActivity, SetParameter, SetWeight, apply_edit
from core.lessons.facts import get_fact_value
from core.models.catalog import create_circuit
from core.models.graded.document import GradedDocument
from core.models.graded.edits import SetInitialOutputs
from core.models.graded.graded_pair import GradedPair
from core.models.graded.phase_portrait import compute_phase_portrait
from core.models.hopfield.presets import create_network

HOPFIELD_1984_PAIR = GradedPair(1.4, 1, 1)


def test_equilibria_and_energy_match_published_values():
    low, saddle, high = HOPFIELD_1984_PAIR.find_equilibria()
    assert high.outputs == pytest.approx((0.572873, 0.572873), abs=1e-6)
    assert low.outputs == pytest.approx((-0.572873, -0.572873), abs=1e-6)
    assert (low.is_stable, saddle.is_stable, high.is_stable) == (True, False, True)
    assert HOPFIELD_1984_PAIR.compute_energy(np.array(high.outputs)) == pytest.approx(
        -0.053010, abs=1e-6
    )


def test_run_converges_to_published_attractor_for_any_split():
    end = GradedDocument().advance_steps(10_000)
    assert end.has_ended
    assert end.state == pytest.approx((0.572873, 0.572873), abs=1e-5)
    assert GradedDocument().advance_steps(7).advance_steps(10_000).state == end.state
    assert (end.reset().state, end.reset().clock) == (GradedDocument().state, 0)
    assert create_circuit(end).get_status().tone == "good"
    assert (
        create_circuit(apply_edit(SetInitialOutputs((0.5, -0.5)), end).advance_steps(999))
        .get_status()
        .tone
        == "warn"
    )


@pytest.mark.parametrize("seed", range(8))
def test_energy_never_rises_when_weights_are_symmetric(seed):
    rng = np.random.default_rng(seed)
    w, gain, inputs = rng.uniform(-3, 3), rng.uniform(0.1, 10), rng.uniform(-2, 2, 2)
    document = GradedDocument(gain=gain, w12=w, w21=w, input1=inputs[0], input2=inputs[1])
    energies = [(document := document.advance_steps(1)).energy for _ in range(80)]
    assert (np.diff(energies) <= 1e-12).all()


def test_attractors_merge_when_gain_is_below_one():
    assert [len(GradedPair(gain, 1, 1).find_equilibria()) for gain in (0.5, 0.999, 1.001, 10)] == [
        1,
        1,
        3,
        3,
    ]


def is_inside_polygon(outline, x, y):
    (x0, y0), (x1, y1) = outline.T, np.roll(outline, 1, axis=0).T
    crossed = (y0 > y) != (y1 > y)
    return ((x0 + (y - y0) * (x1 - x0) / np.where(crossed, y1 - y0, 1) > x) & crossed).sum() % 2


@pytest.mark.parametrize(
    "pair",
    [
        HOPFIELD_1984_PAIR,
        GradedPair(3, 2, 0.5, 0.3, 0),
        GradedPair(2, -1, -2.5, 0, 0.6),
        GradedPair(2, 1, -1),
    ],
)
def test_basin_outlines_predict_final_attractor(pair):
    phase_portrait = compute_phase_portrait(pair)
    attractors = [
        equilibrium.outputs for equilibrium in phase_portrait.equilibria if equilibrium.is_stable
    ]
    for start in np.random.default_rng(0).uniform(-0.98, 0.98, (25, 2)):
        end = pair.compute_outputs(pair.integrate_potentials(pair.compute_potentials(start), 60))
        (basin_index,) = [
            k for k, basin in enumerate(phase_portrait.basins) if is_inside_polygon(basin, *start)
        ]
        assert end == pytest.approx(attractors[basin_index], abs=1e-3)


def test_weights_stay_equal_only_when_symmetric_is_set():
    document = apply_edit(SetWeight(1, 0, 2), GradedDocument())
    assert (document.w12, document.w21) == (2, 2)
    document = apply_edit(
        SetParameter("w12", -1), apply_edit(SetParameter("symmetric", False), document)
    )
    assert (document.w12, document.w21, bool(create_circuit(document).get_warnings())) == (
        -1,
        2,
        True,
    )
    assert apply_edit(SetParameter("symmetric", True), document).w21 == -1


@pytest.mark.parametrize(
    "edit",
    [
        SetWeight(0, 0, 1),
        SetWeight(0, 1, 9),
        SetActivity(0, 1),
        SetInitialOutputs((0, np.nan)),
        SetParameter("gain", 0),
    ],
)
def test_invalid_edit_raises_input_error(edit):
    with pytest.raises(InputError):
        apply_edit(edit, GradedDocument())


def test_invalid_document_raises_input_error():
    for invalid_document in (GradedDocument(state=(1, 0)), GradedDocument(w12=2)):
        with pytest.raises(InputError):
            invalid_document.validate_fields()


def test_attractor_facts_return_expected_values():
    assert get_fact_value(GradedDocument(), "attractors") == 2
    four_neuron_document = create_network(4, "ones")
    assert get_fact_value(four_neuron_document, "attractors") == 2
    assert get_fact_value(four_neuron_document, "basin-percent:++++") == 50
    assert get_fact_value(four_neuron_document, "basin-percent:+++-") == 0
    assert get_fact_value(four_neuron_document, "chance-percent:++--:----") == 50
    assert get_fact_value(replace(four_neuron_document, update="synchronous"), "longest-cycle") == 2
