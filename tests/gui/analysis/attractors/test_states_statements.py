"""What All states draws and says, against the dynamics."""

import numpy as np
import pytest
from msgspec.structs import replace

from core.analysis.attractors.arrows import compute_arrow_paths
from core.document.edits import SetParameter, SetWeight
from core.models.hopfield.presets import create_network
from gui.analysis.attractors.column_diagrams import EnergyLevelDiagram
from gui.views.surface.formatting import format_state_signs
from gui.widgets.rendering.figures import save_figure
from tests.core.analysis.attractors.families import FAMILIES, create_family_document


def test_cube_corners_are_labelled_with_states_and_energies(driver, tmp_path):
    driver.open_document(create_network(3, "ones"))
    view = driver.show_view("states")
    view.apply_display_option("cube")
    save_figure(view, tmp_path / "cube.svg")
    svg = (tmp_path / "cube.svg").read_text("utf-8")
    assert all(
        text in svg
        for text in ("E(1,1,1) = −3", "E(−1,−1,−1) = −3", "E(1,−1,1) = +1", "E(x₁,x₂,x₃)")
    )
    driver.apply_edits(SetParameter("units", "binary"))
    assert view.diagram.labels[0b110] == "E(1,1,0) = −1"


def test_arrows_avoid_unrelated_states_when_ring_is_synchronous(driver):
    weights = np.roll(np.diag([3.0, 1, 3, 3, 1]), 1, axis=1)
    driver.open_document(
        replace(create_network(5), given=weights + weights.T, update="synchronous")
    )
    driver.window.panel_area.maximize_panel("middle")
    diagram = driver.show_view("states").diagram
    assert isinstance(diagram, EnergyLevelDiagram)
    sources, targets = diagram.space.chain.transitions.get_edges(np.arange(32))
    positions, half_size = diagram.positions, np.array(diagram.glyph.dimensions) / 2

    def count_crossings(bends):
        paths = compute_arrow_paths(positions[sources], positions[targets], half_size, bends)
        points = np.linspace(paths[:, :-1], paths[:, 1:], 40)[..., None, :]
        hit_mask = (np.abs(points - positions) < half_size).all(-1).any((0, 2))
        rows = np.arange(len(sources))
        hit_mask[rows, sources] = hit_mask[rows, targets] = False
        return hit_mask.sum()

    assert count_crossings(np.zeros(len(sources))) > 0
    assert count_crossings(diagram.route_arrows(sources, targets)) == 0


def compute_end_probabilities(document, states):
    """Return the limit of the literal transition matrix, averaged over any period."""
    net, indices = document.network, {state.tobytes(): k for k, state in enumerate(states)}
    matrix = np.eye(len(states))
    for row, state in enumerate(states):
        unstable = np.flatnonzero(net.find_unstable_neurons(state))
        moves = [unstable] if document.update == "synchronous" else unstable
        for neurons in moves:
            successor = state.copy()
            successor[neurons] *= -1
            matrix[row, indices[successor.tobytes()]] += 1 / len(moves)
    for _ in range(40):
        matrix = matrix / matrix.sum(1, keepdims=True)
        matrix = matrix @ matrix
    return matrix


@pytest.mark.parametrize("family", FAMILIES)
def test_state_descriptions_match_literal_markov_chain(driver, family):
    for seed, update in enumerate(("random", "synchronous")):
        document = create_family_document(family, (2, 3), seed, update)
        driver.open_document(document)
        view = driver.show_view("states")
        basins, space = view.diagram.basins, view.diagram.space
        states = space.encoding.decode_states(np.arange(len(space.energies)))
        limit = compute_end_probabilities(document, states)
        columns = [limit[:, attractor.codes].sum(1) for attractor in basins.displayed_attractors]
        table = np.column_stack([*columns, 1 - np.sum(columns, axis=0)])
        assert basins.group_fractions == pytest.approx(table.mean(0)[: len(basins.group_sizes)])
        assert basins.has_shared_states == ((table > 1e-9).sum(1) > 1).any()
        for code, state in enumerate(states):
            heading, *lines = [text for text, _ in view.describe_state(view.diagram, code)]
            signs, energy = heading.split("   E = ")
            assert signs == format_state_signs(state)
            assert float(energy.replace("−", "-")) == pytest.approx(
                document.network.energy(state), rel=1e-3, abs=1e-9
            )
            percentages = [float(line.split("%")[0].lstrip("<>")) for line in lines]
            expected = sorted(100 * table[code, table[code] > 1e-9], reverse=True)
            assert percentages == pytest.approx(expected, abs=0.1)


def test_diagram_is_current_or_marked_outdated_when_weight_is_dragged(driver, monkeypatch):
    driver.open_document(create_network(10, "random"))
    view, gesture, outdated_results = driver.show_view("states"), object(), []
    monkeypatch.setattr("gui.shell.session.RUN_BUDGET_SECONDS", 0)
    with driver.use_manual_clock():
        for step in range(16):
            driver.session.apply_edit(SetWeight(0, 1, 2 + step), gesture)
            driver.session.flush_action_queue()
            driver.advance_frames(seconds=0.016)
            if view.is_outdated:
                outdated_results.append(view.result[0])
            else:
                assert view.result is None or view.result[0].space.net is driver.document.network
    assert len(set(map(id, outdated_results))) > 2
    driver.wait_for_idle()
    assert not view.is_outdated and view.diagram.space.net is driver.document.network
