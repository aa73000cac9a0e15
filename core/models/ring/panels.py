"""The settings panel and the plots of the ring."""

from core.document import panels
from core.document.edits import ClearLearnedState
from core.models.ring.circuit import format_angle
from core.models.ring.document import J0_RANGE, J1_RANGE, MAX_VELOCITY, RingDocument
from core.numbers import format_energy, format_number

_SLIDER_RANGES: dict[str, panels.SliderRange] = {
    "j0": (*J0_RANGE, 0.1),
    "j1": (*J1_RANGE, 0.1),
    "velocity": (-MAX_VELOCITY, MAX_VELOCITY, 0.01),
    "noise": (0, 3, 0.05),
}


def _list_weight_paths(document: RingDocument) -> list[str]:
    return [*(["j1", "j0"] if document.given is None else []), "velocity", "noise"]


def _format_equations(document: RingDocument) -> str:
    terms = "J₀ + J₁ cos Δφ" if document.given is None else "N·imported"
    terms += " + ωJ₁ sin Δφ" * bool(document.velocity) + " + noise" * bool(document.noise)
    return f"dr/dt = −r + max(0, W r + I + cue)\nw = ({terms}) / N"


def _format_energy_headline(document: RingDocument) -> str:
    return f"E = {format_energy(document.energy)}" if document.is_symmetric else "No energy"


RING_PANEL = panels.PanelSpec(
    "ring-settings",
    "Settings",
    "The weights, the velocity input and the cue",
    [
        panels.Text(_format_equations),
        panels.Fields(_list_weight_paths, _SLIDER_RANGES),
        panels.Button(
            "Restore the ring",
            "Drop the weights and starting rates that were set by hand or imported",
            ClearLearnedState(),
            is_link=False,
            is_visible=lambda document: document.has_manual_weights or document.start is not None,
        ),
        panels.Folded("Cue", [panels.Fields(["cue_angle", "cue_strength", "cue_duration"])]),
        panels.Folded("Advanced", [panels.Fields(["neurons", "input", "seed", "title"])]),
    ],
)
PLOTS = (
    panels.PlotSpec(
        "ring-peak",
        "Peak",
        "The highest rate over time",
        "peak",
        [panels.Series("peak")],
        lambda document: format_number(document.peak),
        included_values=[0],
    ),
    panels.PlotSpec(
        "ring-heading",
        "Heading",
        "The angle of the bump over time",
        "heading (°)",
        [panels.Series("heading")],
        lambda document: format_angle(document.heading) if document.has_bump else "",
        y_range=(-200, 200),
    ),
    panels.PlotSpec(
        "ring-energy",
        "Energy",
        "E = ½ r·r − ½ rWr − (I + cue)·r. It jumps when the cue changes",
        "energy E",
        [panels.Series("energy")],
        _format_energy_headline,
    ),
)
