from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtWidgets import QPushButton

from core.analysis.attractors.charts import MemoryPairChart
from core.analysis.attractors.valley_chart import ValleyChart
from core.document.edits import FlipNeurons, SetParameter, SetWeight
from core.hopfield.rules import Dense
from core.models.graded.document import GradedDocument
from core.models.hopfield.cues import ShowMemory
from core.models.hopfield.edits import ClampNeurons, SetState
from core.models.hopfield.memories import create_picture_network
from core.models.hopfield.presets import create_network
from gui.analysis.attractors.column_diagrams import BasinTreeDiagram, EnergyLevelDiagram
from gui.analysis.attractors.cube_diagram import CubeDiagram
from gui.views.surface.formatting import format_percent
from gui.widgets.rendering.figures import save_figure


def create_random_network(count, side=6, **options):
    pixels = np.random.default_rng(2).choice(np.int8([-1, 1]), (count, side, side))
    return create_picture_network(pixels, **options)


def test_states_view_is_visible_at_launch_and_sets_state_when_clicked(driver):
    view = driver.window.panel_area.panels["middle"].views["states"]
    assert view.isVisible() and isinstance(view.diagram, EnergyLevelDiagram)
    result = view.result
    driver.click_widget(view, view.diagram.get_state_center(0b101))
    assert driver.document.state.tolist() == [1, -1, 1]
    assert view.result is result
    driver.trigger_action("run")
    driver.finish_playback()
    assert [stop.position[0] for stop in view.trajectory] == [0b101, 0b111]
    driver.trigger_action("undo")
    assert driver.document.state.tolist() == [1, 1, 1]


def test_levels_and_attractors_follow_energy_when_weight_changes(driver):
    view = driver.show_view("states")
    for weight, count in ((0.3, 2), (-1, 6), (-1.5, 4)):
        driver.apply_edits(SetWeight(0, 1, weight))
        driver.wait_for_idle()
        scene = view.diagram
        assert len(scene.basins.displayed_attractors) == count
        assert np.corrcoef(scene.positions[:, 1], scene.space.energies)[0, 1] == pytest.approx(-1)
        assert [scene.find_code_at(scene.get_state_center(code)) for code in range(8)] == list(
            range(8)
        )


def test_cube_layout_is_clickable_and_unavailable_when_neuron_is_clamped(driver):
    view = driver.show_view("states")
    driver.click_widget("cube")
    assert isinstance(view.diagram, CubeDiagram)
    driver.click_widget(view, view.diagram.get_state_center(0b010))
    assert driver.document.state.tolist() == [-1, 1, -1]
    driver.apply_edits(ClampNeurons((0,)))
    assert isinstance(view.diagram, EnergyLevelDiagram) and view.cube_button.isHidden()
    assert len(view.diagram.positions) == 4


def test_state_description_gives_probabilities_when_several_attractors_are_reachable(driver):
    driver.open_document(create_network(4, "ones"))
    view = driver.show_view("states")
    lines = [text for text, _ in view.describe_state(view.diagram, 0b1100)]
    assert lines == ["++−−   E = +2", "50% end in ++++", "50% end in −−−−"]


def test_tree_is_clickable_and_path_has_every_flip_when_run_is_fast(driver):
    driver.open_document(create_network(11, "random"))
    view = driver.show_view("states")
    assert isinstance(view.diagram, BasinTreeDiagram)
    drawn = view.diagram.visible_codes
    top = int(drawn[view.diagram.space.energies[drawn].argmax()])
    driver.click_widget(view, view.diagram.get_state_center(top))
    driver.session.acquire_playback().seek_clock(1000)
    driver.wait_for_update()
    codes = [int(stop.position[0]) for stop in view.trajectory]
    assert len(codes) > 3 and view.diagram.space.chain.attractor_roots[codes[-1]] == codes[-1]
    assert set(np.bitwise_count(np.bitwise_xor(codes[1:], codes[:-1]))) == {1}


def test_states_task_clears_old_result_and_stops_when_cancelled_or_hidden(driver, monkeypatch):
    def start_states_task(weight):
        driver.session.apply_edit(SetWeight(0, 1, weight))
        driver.session.flush_action_queue()
        driver.advance_frames(budget=0)

    driver.open_document(create_network(14, "random"))
    view = driver.show_view("states")
    monkeypatch.setattr("gui.shell.session.RUN_BUDGET_SECONDS", 0)
    with driver.use_manual_clock():
        start_states_task(5)
        assert view.result is None and view.task.is_active and view.task.label
        view.task.cancel()
    driver.wait_for_update()
    assert view.result is None
    driver.click_widget(view)
    assert view.result[0].space.net is driver.document.network
    with driver.use_manual_clock():
        start_states_task(6)
        driver.window.panel_area.show_view("weights")
    assert view.task.is_cancelled
    assert driver.show_view("states").result[0].space.net is driver.document.network


def test_attractor_list_includes_cycles_and_follows_clicks_and_keys(driver):
    driver.open_document(
        replace(create_network(2), given=np.array([[0, -1.0], [-1, 0]]), update="synchronous")
    )
    view = driver.show_view("attractors")
    rows = [
        (e.titles[0], e.fraction_text, e.is_current) for e in view.get_visible_rows(view.result)
    ]
    fixed = ("A fixed point", "25%", False)
    assert rows == [("A cycle of length 2", "50%", True), fixed, fixed]
    driver.click_widget(view, QPointF(100, 75))
    assert driver.document.state.tolist() == [1, -1]
    view.setFocus()
    driver.press_key(Qt.Key.Key_Down)
    assert driver.document.state.tolist() == [-1, 1]


def test_attractor_list_scrolls_when_it_has_million_rows(driver):
    driver.open_document(create_network(20))
    view = driver.show_view("attractors")
    view.scroll_bar.setValue(view.scroll_bar.maximum())
    last = view.get_visible_rows(view.result)[-1]
    assert (last.states[0] == -1).all() and last.fraction_text == "<0.01%"


def test_attractor_list_is_sampled_with_intervals_when_size_exceeds_twenty(driver):
    driver.open_document(create_random_network(1, side=5))
    view = driver.show_view("attractors")
    entries = view.get_visible_rows(view.result)
    assert {entry.titles[0] for entry in entries} == {"Memory A", "The inverse of A"}
    assert all(
        entry.confidence_interval[0] < 0.5 < entry.confidence_interval[1] for entry in entries
    )
    assert "of 1,000" in entries[0].detail


def test_landscape_sets_state_when_clicked_and_trail_has_exact_energies(driver):
    driver.open_document(create_random_network(2))
    view = driver.show_view("landscape")
    chart, terrain = view.result
    driver.click_widget(view, view.viewport.area.center())
    node = view.viewport.find_node_at(QPointF(view.viewport.area.center()))
    assert view.trajectory[-1] == pytest.approx([*terrain.nodes[node, :2], terrain.energies[node]])
    assert view.result[0] is chart
    driver.session.acquire_playback().seek_clock(1000)
    driver.wait_for_update()
    assert view.trajectory[-1] == pytest.approx(
        [*driver.document.run.overlaps, driver.document.run.energy]
    )
    assert len(view.trajectory) > 4 and (np.diff(view.trajectory[:, 2]) < 0).all()
    driver.trigger_action("reset")
    assert len(view.trajectory) == 1


def test_landscape_rotates_without_editing_when_dragged(driver):
    view, before = driver.show_view("landscape"), driver.document
    angles, centre = view.viewport.angles, view.viewport.area.center()
    driver.drag_mouse(view, centre, QPointF(centre) + QPointF(40, 0))
    assert view.viewport.angles[0] > angles[0] and driver.document is before
    driver.click_widget("map")
    driver.wait_for_idle()
    assert view.viewport.angles == (0, 0)
    view.setFocus()
    driver.press_key(Qt.Key.Key_Up)
    assert not view.map_button.isChecked()


def test_landscape_axes_follow_menu_choice(driver):
    driver.open_document(create_random_network(4))
    view = driver.show_view("landscape")
    assert isinstance(view.result[0], ValleyChart)
    view.axes_menu.aboutToShow.emit()
    view.axes_menu.actions()[-1].menu().actions()[3].trigger()
    driver.wait_for_update()
    chart = view.result[0]
    assert isinstance(chart, MemoryPairChart) and (chart.first_memory, chart.second_memory) == (
        0,
        3,
    )


def test_ball_and_basin_counts_are_invalidated_when_weight_changes(driver):
    driver.open_document(create_random_network(2))
    driver.trigger_action("drop-balls")
    view = driver.window.panel_area.get_view("landscape")
    assert view.isVisible()
    assert view.ball_animation.counts.sum() < 200
    with driver.scale_time(10):
        driver.wait_for_idle()
    assert view.ball_animation.counts.sum() == 200
    assert {"A", "B", "−A", "−B"} <= set(view.ball_animation.outcome_groups.names)
    driver.click_widget("basins")
    ends = view.outcome_groups
    assert len(ends.group_indices) == len(view.result[1].nodes)
    driver.apply_edits(SetWeight(0, 1, 3))
    assert view.ball_animation is None and view.outcome_groups not in (None, ends)


def test_landscape_renders_when_ball_runs_are_incomplete(driver, monkeypatch):
    driver.open_document(create_random_network(2))
    view = driver.show_view("landscape")
    monkeypatch.setattr("gui.shell.session.RUN_BUDGET_SECONDS", 0)
    view.drop_balls()
    with driver.use_manual_clock():
        for run_count in (0, 3):
            while view.partial_tally is None or len(view.partial_tally.outcome_indices) < run_count:
                driver.advance_frames(budget=0)
            view.grab()
    assert view.is_busy and not driver.errors


def test_basin_size_curve_creates_cue_when_clicked(driver):
    driver.open_document(create_random_network(2, side=10))
    view = driver.show_view("basin-size")
    reach = view.result
    assert (reach.recall_probabilities[:, 0] == 1).all() and (
        reach.recall_probabilities[:, -1] < 0.3
    ).all()
    driver.click_widget(
        view, QPointF(*view.map_points(reach.noise_levels, reach.recall_probabilities)[0, 8])
    )
    assert driver.document.run.overlaps[0] == pytest.approx(0.6)


@pytest.mark.parametrize("name", ["landscape", "basin-size"])
def test_pager_reaches_every_memory(driver, monkeypatch, name):
    def get_visible_memories():
        return (view.result[0] if name == "landscape" else view.result).memories

    monkeypatch.setattr("gui.analysis.attractors.basin_size_view.choose_run_count", lambda *_: 1)
    driver.open_document(create_random_network(19, side=16))
    driver.apply_edits(ShowMemory(0))
    view, pages = driver.show_view(name), []
    for _ in range(4):
        pages.append(get_visible_memories())
        driver.click_widget(view.findChild(QPushButton, "later-memories"))
    assert pages == [list(range(first, first + 8)) for first in (0, 8, 11, 0)]
    driver.apply_edits(ShowMemory(17))
    assert 17 in get_visible_memories()
    driver.open_document(create_random_network(3))
    assert driver.show_view(name).pager.isHidden()


def test_only_one_landscape_view_applies(driver):
    driver.open_document(create_random_network(3))
    specs = [
        spec
        for spec in driver.window.panel_area.specs.values()
        if spec.is_applicable(driver.session)
    ]
    assert [spec.id for spec in specs if spec.id in ("landscape", "valleys")] == ["landscape"]


def test_graded_pair_runs_when_clicked_and_follows_gain(driver):
    driver.trigger_action("new-graded")
    view = driver.show_view("flow")
    driver.click_widget(view, QPointF(*view.viewport.project_points(np.array([0.3, -0.8, 0]))))
    driver.finish_playback()
    assert driver.document.state == pytest.approx((-0.572873, -0.572873), abs=1e-5)
    assert view.trajectory[0, :2] == pytest.approx([0.3, -0.8], abs=0.01)
    driver.show_view("pair")
    driver.enter_text("0.5", driver.find_control("gain"))
    assert len(view.portrait.equilibria) == 1 and not view.portrait.boundaries


DEGENERATE_NETWORKS = {
    "one neuron": (create_network(1),),
    "no weights": (create_network(5),),
    "all clamped": (create_network(3, "ones"), ClampNeurons((0, 1, 2))),
    "flat axes": (create_network(4), ClampNeurons((2, 3))),
    "self-inhibition": (create_network(2), SetParameter("unlocked", True), SetWeight(0, 0, -1)),
    "huge weights": (create_network(4, "ones"), SetWeight(0, 1, 1e12), SetState("+-+-")),
    "hot": (
        create_random_network(3, 3),
        SetParameter("temperature", 2),
        SetParameter("units", "binary"),
    ),
    "dense": (create_random_network(3, 3, rule=Dense()), FlipNeurons((0,))),
    "empty dense": (create_random_network(0, 3, rule=Dense()),),
    "sequence": (create_random_network(2, 2), SetParameter("sequence", 1.5)),
    "equal memories": (create_picture_network(np.ones((3, 2, 2), np.int8), ["<b>x", "a&b", "=1"]),),
    "graded": (GradedDocument(gain=10, w12=3, w21=-3, symmetric=False, input1=2),),
}


@pytest.mark.parametrize("case", DEGENERATE_NETWORKS)
def test_views_export_svg_when_network_is_degenerate(driver, tmp_path, monkeypatch, case):
    for module in ("list_view", "basin_size_view"):
        monkeypatch.setattr(f"gui.analysis.attractors.{module}.choose_run_count", lambda *_: 2)
    driver.open_document(DEGENERATE_NETWORKS[case][0])
    driver.apply_edits(*DEGENERATE_NETWORKS[case][1:])
    driver.session.acquire_playback().seek_clock(12)
    for name in ("states", "attractors", "landscape", "basin-size", "flow", "pair-landscape"):
        if driver.window.panel_area.get_view_spec(name).is_applicable(driver.session):
            view = driver.show_view(name)
            driver.move_mouse(view, view.rect().center())
            save_figure(view, tmp_path / "view.svg")
            assert "<text" in (tmp_path / "view.svg").read_text("utf-8")
    assert not driver.errors


def test_percentage_is_0_or_100_only_when_exact():
    fractions = (0, 2**-20, 0.3125, 0.99999, 1)
    assert list(map(format_percent, fractions)) == ["0%", "<0.01%", "31.2%", ">99.9%", "100%"]


def test_attractor_glyphs_are_disjoint_when_cycles_share_narrow_columns(driver):
    driver.open_lesson("cycles")
    driver.session.go_to_step(2)
    driver.wait_for_idle()
    view = driver.show_view("states")
    diagram = BasinTreeDiagram(*view.result, driver.document, QRectF(0, 0, 300, 200), False)
    centers = [diagram.get_state_center(code) for code in np.concatenate(diagram.attractor_codes)]
    size = diagram.glyph.size
    assert len(centers) == 8
    for offset in (first - second for first, second in combinations(centers, 2)):
        assert abs(offset.x()) >= size.width() or abs(offset.y()) >= size.height()
