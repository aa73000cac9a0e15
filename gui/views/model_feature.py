"""The views and New entries that are generated from a `ModelSpec`."""

from typing import Any

from core.document.document import Document
from core.document.model_spec import ModelSpec, Preset
from core.document.panels import PanelSpec, PlotSpec
from gui.shell.registry import ActionSpec, Feature, SessionPredicate, ViewSpec, match_model
lazy from gui.views.series_plot import SeriesPlot
lazy from gui.views.settings import create_settings_panel


def create_model_feature(model: ModelSpec[Any]) -> Feature:
    document_type: type[Document] = model.document_type
    is_applicable = match_model(document_type)
    return Feature(
        views=(
            *(_create_panel_view(panel, is_applicable) for panel in model.panels),
            *(_create_plot_view(plot, is_applicable) for plot in model.plots),
        ),
        actions=tuple(_create_new_action(preset, document_type) for preset in model.presets),
    )


def _create_panel_view(panel: PanelSpec, is_applicable: SessionPredicate) -> ViewSpec:
    return ViewSpec(
        panel.id,
        panel.title,
        "left",
        lambda session: create_settings_panel(panel.rows, session),
        panel.tooltip,
        is_applicable=is_applicable,
        order=30,
    )


def _create_plot_view(plot: PlotSpec, is_applicable: SessionPredicate) -> ViewSpec:
    return ViewSpec(
        plot.id,
        plot.title,
        "top",
        lambda session: SeriesPlot(plot, session),
        plot.tooltip,
        is_applicable=is_applicable,
        order=10,
    )


def _create_new_action(preset: Preset, document_type: type[Document]) -> ActionSpec:
    return ActionSpec(
        preset.id,
        preset.title,
        lambda window: window.document_manager.create_document(preset.create_document, "Building"),
        "File",
        preset.tooltip,
        section=preset.section,
        creates=document_type,
        needs_network=False,
    )
