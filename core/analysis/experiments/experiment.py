"""The base class of experiments: settings, conditions, metrics and charts."""

from collections.abc import Iterator, Sequence
from typing import Annotated, ClassVar, Literal, NamedTuple, override

from msgspec import Struct

from core.analysis.experiments import number_lists
from core.analysis.experiments.charts import ChartSpec
from core.analysis.experiments.recall_test import measure_recall
from core.analysis.experiments.trial import (
    ExperimentCondition,
    NetworkSetup,
    TrialBatch,
    TrialOutcomes,
)
from core.arrays import Bools, Spins
from core.errors import InputError
from core.hopfield import conventions
from core.hopfield.network import Network, TieRule
from core.hopfield.rules import RULES, Dense, Rule
from core.hopfield.schedule import UpdateOrder
from core.jobs import Job
from core.limits import MAX_NEURONS
from core.parameters import declare_choice, declare_number, declare_option, get_parameters

RULES_BY_NAME: dict[str, Rule] = {name: rule() for name, rule in RULES.items()}
RULES_BY_NAME["exponential"] = Dense("exponential")
_RULE_LABELS = {name: rule.label for name, rule in RULES.items()}
_RULE_LABELS["exponential"] = "Dense, exponential"

RuleName = Annotated[
    Literal[
        "hebb", "projection", "storkey", "perceptron", "covariance",
        "dense", "exponential", "bounded", "decaying",
    ],
    declare_choice("Rule", _RULE_LABELS, "How the memories become weights"),
]  # fmt: skip
NeuronCount = Annotated[int, declare_number("Neurons", 10, MAX_NEURONS.maximum, "In each network")]
MemoryCount = Annotated[int, declare_number("Memories", 1, 10_000, "Random patterns stored")]
CueCount = Annotated[int, declare_number("Cues", 1, 1000, "Tried on each network, for each point")]
NetworkCount = Annotated[
    int,
    declare_number(
        "Networks", 1, 1000, "For each point. Error bars are standard errors across them"
    ),
]
MemoryCounts = Annotated[
    str,
    declare_option("Memories P", f"Replaces the loads, unless “auto”. {number_lists.SYNTAX_HELP}"),
]
OptionalMemoryCount = Annotated[
    str, declare_option("Memories P", "Replaces the load, unless “auto”")
]
FlipCount = Annotated[
    str, declare_option("Or flips", "A number of cells. Replaces the share, unless “auto”")
]
_UNITS = declare_choice(
    "Units",
    {"auto": "The rule’s own", "bipolar": "±1 units", "binary": "0/1 units"},
    "The two states of a neuron",
)
# The theory of large networks is the same under these conventions as under the defaults.
_NEUTRAL_CONVENTIONS = {
    ("units", "bipolar"),
    ("ties", "up"),
    ("ties", "down"),
    ("update", "random"),
    ("update", "sequential"),
}
# The settings that the window folds away. The energy's factor affects no measure.
CONVENTION_NAMES = ("units", "ties", "self_connections", "gamma", "update")


class UserNetwork(NamedTuple):
    """The network of the user's document, as input to an experiment."""

    network: Network
    memory_names: Sequence[str]
    dead_mask: Bools


class Experiment(Struct, frozen=True, kw_only=True):
    """The fields are the settings. Every condition is measured once on each of `networks` seeds."""

    # Whether each network continues from the previous one, so that one process must build all.
    is_incremental: ClassVar[bool] = False

    networks: NetworkCount = 10
    seed: Annotated[
        int, declare_number("Seed", 0, 2**31 - 1, "The same seed gives the same points")
    ] = 1
    ties: Annotated[TieRule, conventions.TIES] = "keep"
    self_connections: Annotated[bool, conventions.SELF_CONNECTIONS] = False
    update: Annotated[UpdateOrder, conventions.UPDATE_ORDER] = "shuffled"

    @property
    def changed_conventions(self) -> dict[str, str]:
        """The conventions that are in effect and not at their defaults, with their values."""
        defaults, declared_names = type(self)(), get_parameters(type(self)).keys()
        return {
            name: str(getattr(self, name))
            for name in CONVENTION_NAMES
            if name in declared_names - set(self.unused_settings)
            and getattr(self, name) != getattr(defaults, name)
        }

    def apply_conventions(self, condition: ExperimentCondition) -> ExperimentCondition:
        """Return `condition` under this experiment's conventions, each noted in a column."""
        changed, setup = self.changed_conventions, condition.setup
        return condition._replace(
            columns=condition.columns
            | {name: value for name, value in changed.items() if name not in condition.columns},
            setup=setup and self.configure_setup(setup),
            update=self.update,
        )

    def configure_setup(self, setup: NetworkSetup) -> NetworkSetup:
        self_connections = "self_connections" in self.changed_conventions
        return setup._replace(ties=self.ties, self_connections=self_connections)

    def filter_theory(self, chart: ChartSpec) -> ChartSpec:
        """Remove the theory from `chart` if it does not hold under the conventions."""
        is_valid = self.changed_conventions.items() <= _NEUTRAL_CONVENTIONS
        return chart if is_valid else chart._replace(theory_curves=(), annotations=())

    @property
    def unused_settings(self) -> tuple[str, ...]:
        """The settings that have no effect, given the others."""
        return ()

    @property
    def uses_user_network(self) -> bool:
        """Whether `iterate_conditions` reads its `user_network` argument."""
        return False

    @property
    def expected_sweeps(self) -> int:
        """The typical length of a trial, which limits how many are measured together."""
        return 8

    def iterate_conditions(self, user_network: UserNetwork | None) -> Iterator[ExperimentCondition]:
        raise NotImplementedError

    def create_charts(self, series: Sequence[str]) -> list[ChartSpec]:
        raise NotImplementedError

    def build_network(
        self, setup: NetworkSetup, patterns: Spins, seed: int, previous_batch: TrialBatch | None
    ) -> Job[Network]:
        """Build the network of `setup`. `previous_batch` is an earlier one with this `seed`."""
        return setup.learn_network(patterns, seed)

    def measure_batches(self, batches: Sequence[TrialBatch]) -> Job[list[TrialOutcomes]]:
        """Measure `batches`, which share one seed. No outcome may depend on another batch."""
        return [outcomes for outcomes, _ in (yield from measure_recall(batches))]


class SingleUnitsExperiment(Experiment, frozen=True, kw_only=True):
    """An experiment whose networks all have the same units, which are therefore a setting."""

    units: Annotated[Literal["auto", "bipolar", "binary"], _UNITS] = "auto"

    @override
    def configure_setup(self, setup: NetworkSetup) -> NetworkSetup:
        units = setup.units if self.units == "auto" else self.units
        return super().configure_setup(setup)._replace(units=units)


def compute_memory_count(load: float, neuron_count: int) -> int:
    return max(1, round(load * neuron_count))


def is_given(text: str) -> bool:
    """Return whether an optional setting has a value."""
    return text.strip() not in ("", "auto")


def resolve_memory_counts(
    memories: str, loads: str, neuron_count: int, max_load: float
) -> list[int]:
    """Return the sorted values of P: those of `memories` if it is given, else those of `loads`."""
    if is_given(memories):
        return number_lists.parse_integers(memories, "Memories", 1, int(max_load * neuron_count))
    values = number_lists.parse_numbers(loads, "Loads", 1e-6, max_load)
    return sorted({compute_memory_count(load, neuron_count) for load in values})


def parse_count(text: str, label: str, minimum: int, maximum: int) -> int:
    counts = number_lists.parse_integers(text, label, minimum, maximum)
    if len(counts) > 1:
        raise InputError(f"{label} must be one number or “auto”, not “{text}”.")
    return counts[0]


def list_replaced_settings(**replacements: str) -> tuple[str, ...]:
    """Return the names of the settings whose replacement, the argument's value, is given."""
    return tuple(name for name, text in replacements.items() if is_given(text))


def list_unsupported_settings(rule_name: str) -> tuple[str, ...]:
    return () if RULES_BY_NAME[rule_name].supports_self_connections else ("self_connections",)


def create_size_columns(neuron_count: int, memory_count: int) -> dict[str, float | str]:
    """Return the result columns common to all experiments."""
    return {"neurons": neuron_count, "memories": memory_count, "load": memory_count / neuron_count}
