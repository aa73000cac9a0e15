"""The settings panel and the weight plot of the synapse model."""

from core.document import panels
from core.document.panels import Series
from core.models.synapse.choices import RULES
from core.models.synapse.distribution import MAX_COORDINATE_COUNT, InputOffset
from core.models.synapse.document import SynapseDocument
from core.models.synapse.edits import RandomizeWeights, TransposePoints
from core.models.synapse.neurons import DECIMAL_PLACES
from core.models.synapse.sources import MAX_INPUT_COUNT
from core.numbers import format_number
from core.parameters import list_parameter_paths

SLIDER_RANGES: dict[str, panels.SliderRange] = {
    "hebb.gamma": (0, 1, 0.01),
    "decay.decay": (0, 0.5, 0.01),
    "covariance.pre_threshold": (0, 1, 0.05),
    "covariance.post_threshold": (0, 1, 0.05),
    "spike_timing.interval": (-100, 100, 1),
    "cloud.covariance": (-2.4, 2.4, 0.1),
}


def _list_rule_paths(document: SynapseDocument) -> list[str]:
    rule_paths = list_parameter_paths(document.plasticity, f"{document.rule_field}.")
    return rule_paths if document.rule == "spike-timing" else [*rule_paths, "source"]


def _list_source_paths(document: SynapseDocument) -> list[str]:
    if (source := document.input_source) is None:
        return []
    paths = list_parameter_paths(source, f"{document.source_field}.")
    unused_paths = set() if document.ellipse.is_3d else {"ellipse.elevation", "ellipse.depth_ratio"}
    if source.dimension <= MAX_COORDINATE_COUNT:
        unused_paths.add("points.picture_width")
    if document.has_cloud:
        paths += [f"offset.{name}" for name in InputOffset.list_field_names(source.dimension)]
    return [path for path in paths if path not in unused_paths]


def _describe_points(document: SynapseDocument) -> str:
    if document.source == "points" and document.points:
        return f"{document.points.name}: {document.points.description}"
    return ""


def _list_weight_series(document: SynapseDocument) -> list[Series]:
    if document.input_source:
        input_indices = range(min(len(document.inputs), MAX_INPUT_COUNT))
        return [Series(f"w{j + 1}", document.format_weight_symbol(j), j) for j in input_indices]
    if document.rule == "bcm":
        return [Series("w1", "w"), Series("theta", "θ", "muted")]
    return [Series("w1")]


def _list_cosine_series(document: SynapseDocument) -> list[Series]:
    names = map(document.get_neuron_name, range(document.output_count))
    return [Series(f"cosine{i + 1}", name, i) for i, name in enumerate(names)]


def _format_headline(document: SynapseDocument) -> str:
    if document.input_source:
        return ""
    return f"w = {format_number(round(document.weights[0], DECIMAL_PLACES), 3)}"


RULE_PANEL = panels.PanelSpec(
    "synapse",
    "Rule",
    "The rule and its parameters",
    [
        panels.ChoiceButtons("rule", {name: rule.summary for name, rule in RULES.items()}),
        panels.Text(lambda document: document.plasticity.equation, "equation"),
        panels.Text(lambda document: document.plasticity.summary),
        panels.Fields(_list_rule_paths, SLIDER_RANGES),
        panels.Button(
            "Open points or pictures…",
            "Learn from a table or from pictures. You can also drop or paste them",
            "import-points",
            is_link=False,
            is_visible=lambda document: document.has_cloud,
        ),
        panels.Text(_describe_points, "accent"),
        panels.Fields(_list_source_paths, SLIDER_RANGES),
        panels.Button(
            "New random start",
            "Start again from other weights, with other random inputs",
            RandomizeWeights(),
            is_link=False,
            is_visible=lambda document: document.has_cloud,
        ),
        panels.FORGET_BUTTON,
        panels.Folded(
            "Advanced",
            [
                panels.Fields(["title", "seed"]),
                panels.Button(
                    "Swap rows and columns",
                    "Read each column of the table as a point",
                    TransposePoints(),
                    is_visible=lambda document: document.source == "points",
                ),
            ],
        ),
    ],
)
WEIGHT_PLOT = panels.PlotSpec(
    "weight-history",
    "Learning",
    "The weights over time",
    "weight w",
    _list_weight_series,
    _format_headline,
    included_values=(-0.05, 1.0),
)
ALIGNMENT_PLOT = panels.PlotSpec(
    "alignment",
    "Alignment",
    "The cosine between each output's weights and the theory's direction",
    "|cosine|",
    _list_cosine_series,
    y_range=(-0.05, 1.1),
)
