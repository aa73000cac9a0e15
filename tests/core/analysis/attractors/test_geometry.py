import itertools

import numpy as np
import pytest

from core import Network
from core.analysis.attractors.basins import build_forest, group_basins
from core.analysis.attractors.layouts import (
    GlyphPacker,
    compute_tree_layout,
    normalize_energies,
    prune_forest,
)
from core.analysis.attractors.map_sampler import sample_map
from core.analysis.attractors.rasterizer import SurfaceRasterizer
from core.analysis.attractors.state_graph import state_space
from core.analysis.attractors.surface_mesh import SurfaceCamera, SurfaceMesh
from core.analysis.attractors.trajectory import TrajectoryRecorder
from core.hopfield.dynamics import Run, UpdateSchedule
from core.jobs import run_job


def create_random_network(seed, n):
    w = np.random.default_rng(seed).normal(size=(n, n)) * (1 - np.eye(n))
    return Network.from_weights(w + w.T * (seed % 2))


def build_basins_and_forest(net, update="random"):
    basins = run_job(group_basins(state_space(net, update)))
    return basins, run_job(build_forest(basins))


@pytest.mark.parametrize("update", ["random", "sequential", "synchronous"])
def test_forest_edges_are_transitions_within_most_probable_basin(update):
    for seed in range(16):
        basins, forest = build_basins_and_forest(create_random_network(seed, 7), update)
        space, codes = basins.space, np.arange(128)
        for code in codes[::9]:
            exact = run_job(space.propagate_from_code(code))[
                [a.index for a in basins.displayed_attractors]
            ]
            assert basins.probabilities[code, : len(exact)] == pytest.approx(exact, abs=1e-5)
        assert (
            basins.probabilities[codes, basins.group_indices] >= basins.probabilities.max(1) - 1e-4
        ).all()
        transitions = set(zip(*space.chain.transitions.get_edges(codes), strict=True))
        children = np.flatnonzero(forest.parents >= 0)
        assert {(code, forest.parents[code]) for code in children} <= transitions
        assert (
            basins.group_indices[children] == basins.group_indices[forest.parents[children]]
        ).all()
        assert forest.subtree_sizes[forest.parents < 0].sum() == 128
        layout = compute_tree_layout(basins, forest)
        assert (
            np.searchsorted(layout.column_edges, layout.x_positions) - 1 == basins.group_indices
        ).all()
        retained = prune_forest(forest, 20)
        assert all(p in retained or p < 0 for p in forest.parents[retained])


@pytest.mark.parametrize("glyph_height", [0.05, 0.2])
def test_glyphs_never_overlap(glyph_height):
    for seed in range(12):
        basins, forest = build_basins_and_forest(create_random_network(seed, 5))
        packer, energies = GlyphPacker(basins, forest, glyph_height), basins.space.energies
        available_width = packer.min_width + seed % 3
        layout = packer.compute_layout(available_width)
        assert (
            layout.x_positions - layout.column_edges[basins.group_indices]
        ).min() * available_width > 0.5 - 1e-9
        assert (
            layout.column_edges[basins.group_indices + 1] - layout.x_positions
        ).min() * available_width > 0.5 - 1e-9
        y_positions = normalize_energies(energies, energies.min(), energies.max())
        for a, b in itertools.combinations(range(32), 2):
            is_separated = (
                abs(layout.x_positions[a] - layout.x_positions[b]) * available_width > 1 - 1e-9
            )
            assert is_separated or abs(y_positions[a] - y_positions[b]) >= glyph_height - 1e-9


def test_state_and_inverse_have_mirrored_positions():
    for seed in (1, 3, 5):
        x_positions = compute_tree_layout(
            *build_basins_and_forest(create_random_network(seed, 5))
        ).x_positions
        assert x_positions + x_positions[::-1] == pytest.approx(1)


def test_excess_attractors_share_last_group():
    basins, _ = build_basins_and_forest(Network.from_weights(np.zeros((6, 6))))
    assert (
        len(basins.displayed_attractors),
        basins.other_attractor_count,
        basins.group_sizes[-1],
    ) == (8, 56, 56)
    assert sum(basins.group_fractions) == 1
    assert not basins.has_shared_states


def test_tied_states_are_divided_evenly_between_groups():
    basins, _ = build_basins_and_forest(Network.from_weights(1 - np.eye(4)))
    assert basins.has_shared_states
    assert basins.group_sizes.tolist() == [8, 8]


def create_sloped_mesh():
    points = np.dstack(np.meshgrid(*[np.linspace(-1, 1, 9)] * 2))
    return SurfaceMesh(points, 3 * points[..., 0] + 5)


def test_pixel_level_matches_surface_height_when_tilt_is_zero():
    pixels = SurfaceRasterizer(
        create_sloped_mesh(), SurfaceCamera(scale=20, center=(25, 25)), 50
    ).rasterize_rows(0, 50)
    row, column = np.divmod(pixels.flat_indices, 50)
    assert len(pixels.flat_indices) == 40 * 40
    assert (row.min(), row.max(), pixels.wall_mask.any()) == (5, 44, False)
    assert pixels.level == pytest.approx((column + 0.5 - 5) / 40, abs=1e-5)
    assert create_sloped_mesh().interpolate_surface(np.array([0.5, 0.3]))[2] == pytest.approx(
        0.75 * 0.5
    )
    assert create_sloped_mesh().interpolate_surface(np.array([1.5, 0.0])) is None


@pytest.mark.parametrize("azimuth", [0.3, 1.9, 3.5, 5.0])
def test_rasterizer_shows_nearest_surface_at_each_pixel(azimuth):
    points = np.dstack(np.meshgrid(*[np.linspace(-1, 1, 21)] * 2))
    mesh = SurfaceMesh(points, np.sin(5 * points[..., 0]) * np.cos(4 * points[..., 1]))
    camera = SurfaceCamera(azimuth, 1.1, 300, (500, 400))
    pixels = SurfaceRasterizer(mesh, camera, 1000).rasterize_rows(0, 800)
    level = np.full(800 * 1000, -np.inf)
    level[pixels.flat_indices] = np.where(pixels.wall_mask, np.inf, pixels.level)
    # Along a line of sight from above, nearer means higher.
    centroids = mesh.nodes[mesh.faces].mean(1)
    x, y = camera.project_points(centroids).astype(int).T
    visible_levels, face_levels = level[1000 * y + x], centroids[:, 2] / mesh.height_scale
    assert np.mean(visible_levels > face_levels - 0.06) > 0.98
    assert 0.1 < np.mean(visible_levels > face_levels + 0.06) < 0.7


def test_trajectory_recorder_replays_flips_between_frames():
    net = Network.from_weights(1 - np.eye(9))
    start = Run(net, np.array([-1] * 4 + [1] * 5, np.int8), UpdateSchedule("sequential"))
    recorder = TrajectoryRecorder(start, lambda run: np.array([run.state.sum()]))
    end = start.advance_steps(50)
    run_job(recorder.advance_to_run(end))
    assert [point.position[0] for point in recorder.get_points_until(end)] == [1, 3, 5, 7, 9]
    assert [point.position[0] for point in recorder.get_points_until(start.advance_steps(2))] == [
        1,
        3,
        5,
    ]
    assert not any(point.is_discontinuous for point in recorder.get_points_until(end))


def test_preview_mesh_keeps_the_border_and_normals_match_cross_products():
    points = np.dstack(np.meshgrid(np.linspace(-1, 1, 6), np.linspace(-1, 1, 5)))
    mesh = SurfaceMesh(points, np.random.default_rng(0).normal(size=(5, 6)))
    expected_nodes = mesh.nodes.reshape(5, 6, 3)[np.ix_([0, 2, 4], [0, 2, 4, 5])]
    assert np.array_equal(mesh.preview_mesh.nodes, expected_nodes.reshape(-1, 3))
    for surface in (mesh, mesh.preview_mesh):
        sums = np.zeros_like(surface.vertices)
        for triangle in surface.triangles:
            a, b, c = surface.vertices[triangle]
            sums[triangle] += np.cross(b - a, c - a)
        assert np.allclose(surface.normals, sums / np.linalg.norm(sums, axis=1, keepdims=True))


def test_map_preview_matches_the_rasterizer_from_above():
    points = np.dstack(
        np.meshgrid(np.sin(np.linspace(-1, 1, 41)) / np.sin(1), np.linspace(-1, 1, 31))
    )
    x, y = points.transpose(2, 0, 1)
    mesh = SurfaceMesh(points, np.sin(2 * x) + x * y + 2 * y)
    camera = SurfaceCamera(scale=30, center=(30, 30))
    expected = SurfaceRasterizer(mesh, camera, 60).rasterize_rows(0, 60)
    actual = sample_map(mesh, 60, 60)
    assert np.array_equal(actual.flat_indices, expected.flat_indices)
    assert actual.level == pytest.approx(expected.level, abs=1e-3)
    assert actual.brightness == pytest.approx(expected.brightness, abs=0.01)
    assert actual.gradient_magnitude == pytest.approx(expected.gradient_magnitude, rel=0.1)
    assert sample_map(mesh, 1, 1).level == pytest.approx([expected.level[1830]], abs=0.02)
