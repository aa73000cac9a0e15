"""The lists of keys, values and pairs, and the settings panels of the associator."""

from functools import partial
from typing import Annotated, get_args, override

from msgspec import Struct

from core.arrays import Floats
from core.document import panels
from core.document.edits import SetParameters
from core.document.named_patterns import NamedPatterns, PatternCommand, PatternMenuItem
from core.errors import InputError
from core.limits import MAX_MATRIX_NEURONS
from core.models.associator import cues, edits
from core.models.associator.document import AssociatorDocument
from core.models.associator.layer import IconName, LayerId
from core.models.associator.memory import EQUATIONS
from core.models.associator.notation import parse_pair, parse_vector
from core.models.associator.pictures import to_ink_levels
from core.numbers import format_count, format_energy, parse_number
from core.parameters import declare_number
from core.patterns.cues import RegionName

_COVERED_PARTS: tuple[RegionName, ...] = ("bottom", "top", "left", "right")
_WIDTH_HELP = "Draw the layer as a picture with this many columns. 0 draws neurons"
_RULE_PATHS = {"hebb": ["memory.gamma"], "delta": ["memory.eta", "memory.passes"]}


def create_recall_edit(
    document: AssociatorDocument, key: edits.VectorRef | None = None
) -> edits.RecallFrom:
    """`input_g` is kept between recalls, but not after learning, or as a second cue of a BAM."""
    is_cleared = document.learning or (document.is_bidirectional and key is not None)
    return edits.RecallFrom(key, None if is_cleared else tuple(document.input_g.tolist()))


class LayerPatterns(NamedPatterns):
    """The named vectors of layer `side`."""

    def __init__(self, document: AssociatorDocument, side: LayerId) -> None:
        self._document, self._side = document, side
        self._layer, self._input = document.memory.get_layer(side), document.get_input(side)
        self.title, self.names = f"{self._layer.noun}s".capitalize(), self._layer.names
        self.tooltip = f"Click to show it to layer {side}."
        self.add_tooltip = f"Name the present input of layer {side}"

    @property
    @override
    def cache_key(self) -> object:
        return self._layer, self._input, self._document.mode

    @property
    @override
    def display_key(self) -> object:
        return self._layer, self._input

    @override
    def find_active_index(self) -> int | None:
        return self._layer.find_vector(self._input)

    @override
    def get_pattern(self, index: int) -> Floats:
        vector = self._layer.vectors[index, :]
        return to_ink_levels(vector, self._layer) if self._layer.picture_width else vector

    @override
    def get_icon(self, index: int) -> str:
        return self._layer.get_icon(self.names[index])

    @override
    def create_activation(self, index: int, options: None) -> PatternCommand:
        """Set the layer's input. In recall mode a key starts a recall; an active value toggles."""
        name = self.names[index]
        if self._side == "f" and not self._document.learning:
            return PatternCommand(create_recall_edit(self._document, name), starts_run=True)
        if self._document.is_bidirectional:
            silent_key = (0.0,) * self._document.pre_count
            return PatternCommand(edits.RecallFrom(silent_key, name), starts_run=True)
        is_toggled_off = self._side == "g" and index == self.find_active_index()
        return PatternCommand(edits.ShowVector(self._side, None if is_toggled_off else name))

    @override
    def create_rename_edit(self, index: int, name: str) -> edits.RelabelVector:
        return edits.RelabelVector(self._side, self.names[index], name)

    @override
    def create_remove_edit(self, index: int) -> edits.RemoveVector:
        return edits.RemoveVector(self._side, self.names[index])

    @override
    def get_name_prompt(self) -> str:
        self._layer.check_new_vector(self._input)
        return f"Name of the {self._layer.noun}"

    @override
    def create_add_edit(self, name: str) -> edits.NameVector:
        return edits.NameVector(self._side, name)

    @override
    def list_menu_items(self, index: int) -> list[PatternMenuItem]:
        return [
            PatternMenuItem(
                icon.capitalize() or "None",
                PatternCommand(edits.RelabelVector(self._side, self.names[index], icon=icon)),
                submenu="Icon",
                icon=icon,
            )
            for icon in get_args(IconName)
        ]


class PairPatterns(NamedPatterns):
    tooltip = "Click to recall from its key."
    max_visible_rows = 5

    def __init__(self, document: AssociatorDocument) -> None:
        self._document, self._memory = document, document.memory
        self.title = f"{format_count(len(self._memory.pairs), 'pair')} learned"
        self.names = self._memory.pair_labels

    @property
    @override
    def cache_key(self) -> object:
        return self._memory

    @property
    @override
    def display_key(self) -> object:
        return self._memory, self._document.input_f, self._document.mode

    @override
    def find_active_index(self) -> int | None:
        return None if self._document.learning else self._document.trial.nearest_pair

    @override
    def create_activation(self, index: int, options: None) -> PatternCommand:
        key = self._memory.keys.names[self._memory.pairs[index].key]
        return PatternCommand(edits.RecallFrom(key), starts_run=True)

    @override
    def create_rename_edit(self, index: int, name: str) -> edits.RenamePair:
        return edits.RenamePair(index, name)

    @override
    def create_remove_edit(self, index: int) -> edits.ForgetPair:
        return edits.ForgetPair(index)


class LayerSizes(Struct, frozen=True):
    f: Annotated[
        int, declare_number("Neurons in f", 1, MAX_MATRIX_NEURONS.maximum, "The presynaptic layer")
    ]
    g: Annotated[
        int, declare_number("Neurons in g", 1, MAX_MATRIX_NEURONS.maximum, "The postsynaptic layer")
    ]


class PictureWidths(Struct, frozen=True):
    f_width: Annotated[
        int, declare_number("Picture width of f", 0, MAX_MATRIX_NEURONS.maximum, _WIDTH_HELP)
    ]
    g_width: Annotated[
        int, declare_number("Picture width of g", 0, MAX_MATRIX_NEURONS.maximum, _WIDTH_HELP)
    ]


def _enter_pair(document: AssociatorDocument, text: str) -> PatternCommand:
    return PatternCommand(edits.EnterPair(*parse_pair(text)))


def _enter_key(document: AssociatorDocument, text: str) -> PatternCommand:
    return PatternCommand(create_recall_edit(document, parse_vector(text)), starts_run=True)


def _flip_cells(document: AssociatorDocument, text: str) -> PatternCommand:
    amount = parse_number(text.strip().removesuffix("%"))
    if "%" in text:
        return PatternCommand(cues.FlipInput(amount), starts_run=True)
    if amount % 1:
        raise InputError("Type a whole number of cells, such as 4, or a share, such as 20%.")
    return PatternCommand(cues.FlipInput(flips=int(amount)), starts_run=True)


def _cover_cells(part: RegionName, document: AssociatorDocument, text: str) -> PatternCommand:
    amount = parse_number(text.strip().removesuffix("%"))
    is_fraction = "%" not in text and amount < 1
    return PatternCommand(cues.CoverInput(part, amount * (100 if is_fraction else 1)), True)


def _list_rule_paths(document: AssociatorDocument) -> list[str]:
    if document.memory.rule == "willshaw":
        return []
    return [*_RULE_PATHS.get(document.memory.rule, ()), "memory.normalise", "memory.is_bipolar"]


def _list_readout_paths(document: AssociatorDocument) -> list[str]:
    threshold_paths = ["readout.threshold"] * (document.readout.output == "threshold")
    return ["memory.rule", "readout.output", *threshold_paths, "readout.is_bidirectional"]


def _describe_readout(document: AssociatorDocument) -> str:
    if not document.readout.is_bidirectional:
        return ""
    is_recoded = document.memory.is_bipolar and document.memory.rule != "willshaw"
    recoding = " The pairs are stored as ±1 (see Layers)." * is_recoded
    return f"Step goes back and forth. Click a value under Pairs to start from g.{recoding}"


def _create_layer_list(side: LayerId) -> panels.PatternList:
    clear_button = panels.Button(
        "Clear",
        f"Silence the input of layer {side}",
        edits.ShowVector(side),
        is_enabled=lambda document: bool(document.get_input(side).any()),
    )
    return panels.PatternList(lambda document: LayerPatterns(document, side), [clear_button])


def _format_instructions(document: AssociatorDocument) -> str:
    key_noun, value_noun = document.memory.keys.noun, document.memory.values.noun
    return (
        f"Choose a {key_noun} and a {value_noun}, here or by clicking neurons. "
        f"Learn ties them together. Recall shows what the {key_noun} brings back."
    )


def _has_learned(document: AssociatorDocument) -> bool:
    return bool(document.memory.pairs or document.pins)


PAIRS_PANEL = panels.PanelSpec(
    "pairs",
    "Pairs",
    "Keys, values and the pairs learned",
    [
        panels.Entry(
            "Type a pair",
            "A key, ->, and its value; or one vector, to pair with itself. Return learns it",
            {"Learn it": _enter_pair},
            placeholder="1 -1 1 -> 1 0, or +-+-",
            clears_text=True,
        ),
        _create_layer_list("f"),
        _create_layer_list("g"),
        panels.PatternList(PairPatterns, [panels.FORGET_LINK._replace(is_enabled=_has_learned)]),
        panels.Text(_format_instructions),
    ],
)
RECALL_PANEL = panels.PanelSpec(
    "associator-recall",
    "Probe",
    "The key to recall from, noise, and the neurons' output",
    [
        panels.Entry(
            "Type a key",
            "The input of layer f. Return recalls from it",
            {"Recall it": _enter_key},
            placeholder="1 1 -1, or 1010",
        ),
        panels.Heading("Rule and output"),
        panels.Fields(_list_readout_paths),
        panels.Text(_describe_readout),
        panels.Heading("Noise"),
        panels.Entry(
            "Flip cells",
            "Flip a number of the key's cells, such as 4, or a share, such as 20%, and recall",
            {"Flip": _flip_cells},
            "15%",
        ),
        panels.Entry(
            "Cover",
            "Turn off this share of the key, and recall",
            {part.title(): partial(_cover_cells, part) for part in _COVERED_PARTS},
            "50%",
        ),
        panels.PatternList(PairPatterns),
    ],
)
LAYERS_PANEL = panels.PanelSpec(
    "layers",
    "Layers",
    "The layers' sizes, and the rule",
    [
        panels.Heading("Sizes"),
        panels.DerivedFields(
            lambda document: LayerSizes(document.pre_count, document.post_count),
            lambda sizes: edits.ResizeLayers(sizes.f, sizes.g),
        ),
        panels.DerivedFields(
            lambda document: PictureWidths(
                document.memory.keys.picture_width, document.memory.values.picture_width
            ),
            lambda widths: SetParameters(
                {
                    "memory.keys.picture_width": widths.f_width,
                    "memory.values.picture_width": widths.g_width,
                }
            ),
        ),
        panels.Button(
            "Add random pairs…",
            "Learn any number of random pairs at once",
            edits.AddRandomPairs(),
            dialog_verb="Add",
        ),
        panels.Heading("Learning"),
        panels.Fields(["memory.rule"]),
        panels.Text(lambda document: EQUATIONS[document.memory.rule], "accent"),
        panels.Fields(_list_rule_paths, {"memory.gamma": (0, 2, 0.01)}),
        panels.Button(
            "Clear hand edits",
            "Let the rule decide the weights that were set by hand",
            edits.UnpinWeights(),
            is_visible=lambda document: bool(document.pins),
        ),
        panels.Folded("Advanced", [panels.Fields(["title", "signed_clicks"])]),
    ],
)
ENERGY_PLOT = panels.PlotSpec(
    "bam-energy",
    "Energy",
    "The energy of both layers after each pass",
    "energy E",
    [panels.Series("energy")],
    lambda document: f"E = {format_energy(document.bam_state.energy)}",
)
