"""Oja's and Sanger's rules on data, with the answers of public courses' exercises."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.document.edits import SetParameters, SetWeight, apply_edit
from core.errors import InputError
from core.files import hebb
from core.models.catalog import create_circuit
from core.models.synapse import projection
from core.models.synapse.document import SynapseDocument
from core.models.synapse.edits import (
    RandomizeWeights,
    create_oja_example,
    create_sanger_example,
    load_points,
)
from core.models.synapse.sources import PointSource
from tests.core.models.printed_equations import check_equations

TILTED_CLOUD = {"ellipse.angle": 60, "ellipse.ratio": 0.3}


def set_values(document, values):
    return apply_edit(SetParameters(values), document)


def load_array(values):
    return load_points(SynapseDocument(), PointSource.from_array(np.array(values), "Test"))


def assert_converges(document, expected, step_count=3000):
    """The theory's direction is `expected`, and the weights end near it, with either sign."""
    assert document.distribution.get_axis() == pytest.approx(expected, abs=1e-3)
    weights = np.array(document.advance_steps(step_count).weights)
    assert weights * np.sign(weights @ expected) == pytest.approx(expected, abs=0.07)
    return np.sign(weights @ expected)


def test_epfl_cloud_gives_long_axis_with_either_sign():
    document, signs = set_values(create_oja_example(), TILTED_CLOUD), set()
    for _ in range(7):
        document = apply_edit(RandomizeWeights(), document)
        signs.add(assert_converges(document, [0.5, 0.866]))
    assert signs == {-1, 1}


def test_epfl_cloud_off_center_gives_direction_of_mean():
    document = set_values(create_oja_example(), TILTED_CLOUD | {"offset.x1": 8, "offset.x2": -6})
    assert_converges(document, [0.7995, -0.6007])  # the mean is along (0.8, −0.6)


def test_epfl_cloud_in_three_dimensions():
    document = set_values(create_oja_example(), TILTED_CLOUD | {"ellipse.is_3d": True})
    assert_converges(document, [0.433, 0.75, 0.5])
    assert document.distribution.eigensystem[0] == pytest.approx([1, 0.09, 0.04])


def test_washington_covariance_matrix():
    document = set_values(SynapseDocument(), {"rule": "oja"})
    matrix = {"cloud.first_variance": 0.2, "cloud.second_variance": 0.15, "cloud.covariance": 0.1}
    document = set_values(document, matrix)
    assert_converges(document, [0.788, 0.615], 8 * int(document.ticks_per_second))


def test_washington_points_centered_then_shifted():
    samples = np.random.default_rng(0).normal(size=(100, 2))
    whitened = 10 * np.linalg.qr(samples - samples.mean(axis=0))[0]
    points = whitened @ np.linalg.cholesky([[0.2, 0.1], [0.1, 0.15]]).T + (3, -4)
    document = load_array(points)
    assert_converges(document, [0.788, 0.615])
    assert_converges(set_values(document, {"points.is_in_order": True}), [0.788, 0.615])
    expected = np.linalg.eigh(points.T @ points)[1][:, 1]
    for change in ({"points.is_centered": False}, {"offset.x1": 3, "offset.x2": -4}):
        assert_converges(set_values(document, change), expected * np.sign(expected[1]))


def test_sanger_step_matches_literal_equation():
    rng = np.random.default_rng(1)
    document = load_array(rng.normal(size=(30, 5)))
    document = set_values(set_values(document, {"rule": "sanger"}), {"sanger.outputs": 3})
    document = set_values(document, {"sanger.gamma": 0.05, "sanger.halving_steps": 4})
    for step in range(6):
        w, x = document.weight_matrix, np.array(document.inputs)
        y = w @ x
        change = 0.05 / (1 + step / 4) * (np.outer(y, x) - np.tril(np.outer(y, y)) @ w)
        assert document.weight_changes == pytest.approx(change.ravel())
        circuit = create_circuit(document)
        for neuron in range(document.size):
            assert check_equations([line.text for line in circuit.build_worksheet(neuron).lines])
        document = document.advance_steps(1)
        assert document.weight_matrix == pytest.approx(w + change)
    assert apply_edit(SetWeight("Post 2", "Pre 4", 7), document).weight_matrix[1, 3] == 7


def test_sanger_rule_finds_principal_components_of_patches():
    document = create_sanger_example().advance_steps(60_000)
    patches = document.points.values
    components = np.linalg.svd(patches - patches.mean(axis=0), full_matrices=False)[2][:5]
    weights = document.weight_matrix[:5]
    lengths = np.linalg.norm(weights, axis=1)
    assert lengths == pytest.approx(1, abs=0.02)
    assert (np.abs(np.vecdot(weights, components)) / lengths > 0.99).all()


@pytest.mark.parametrize("scale", [1e-5, 1e3, 1e8])
def test_suggested_rate_follows_scale_of_points(scale):
    points = np.random.default_rng(2).normal(size=(200, 7)) * (3, 1, 1, 1, 1, 1, 1) * scale
    document = load_array(points).advance_steps(3000)
    assert document.compute_metrics()["cosine1"] > 0.98


@pytest.mark.parametrize("rule", ["oja", "sanger", "bcm", "hebb"])
def test_divergence_stops_with_message_and_saveable_document(rule):
    document = load_array(np.random.default_rng(3).normal(size=(20, 4)) * 1e8)
    document = set_values(set_values(document, {"rule": rule}), {f"{rule}.gamma": 1})
    diverged = document.advance_steps(100)
    circuit = create_circuit(diverged)
    assert "ran away" in circuit.get_status().text
    assert ("try γ = " in circuit.get_warnings()[0]) == (rule in ("oja", "sanger"))
    assert np.isfinite(list(diverged.compute_metrics().values())).all()
    loaded = hebb.decode_document(b"".join(hebb.encode_document(diverged)))
    assert loaded.weights == diverged.weights
    assert np.array_equal(loaded.points.values, document.points.values)


def test_typed_rate_survives_change_of_inputs():
    document = set_values(create_oja_example(), {"oja.gamma": 0.0123})
    assert set_values(document, {"offset.x1": 5}).oja.gamma == 0.0123


@pytest.mark.parametrize("values", [[[1.0], [2.0]], [[3.0, 3.0]] * 4, np.eye(3), np.eye(20)])
def test_degenerate_points_have_finite_projection(values):
    document = load_array(values).advance_steps(20)
    cloud = projection.project_cloud(document, projection.DEFAULT_VIEW_ANGLES)
    assert np.isfinite([*cloud.points.ravel(), *cloud.outline.ravel()]).all() and cloud.extent > 0
    assert create_circuit(document).get_status().text


@pytest.mark.parametrize(
    ("create_document", "message"),
    [
        (lambda: load_array(np.zeros((2, 1025))), "1,024 values in a point"),
        (lambda: PointSource.from_array(np.broadcast_to(0, (10**7, 2)), ""), "8,388,608"),
        (lambda: load_array([[1e10, 0], [0, 0]]), "within ±1e"),
        (lambda: set_values(create_sanger_example(), {"points.picture_width": 7}), "rows of 7"),
        (
            lambda: set_values(
                set_values(create_oja_example(), {"rule": "sanger"}), {"sanger.outputs": 3}
            ),
            "3 outputs need at least 3 inputs",
        ),
        (lambda: replace(create_sanger_example(), points=None).validate_fields(), "is missing"),
    ],
)
def test_invalid_data_is_refused(create_document, message):
    with pytest.raises(InputError, match=message):
        create_document()
