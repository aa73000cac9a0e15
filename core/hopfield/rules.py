"""Learning rules: how stored patterns become couplings."""

from typing import Annotated, ClassVar, Literal, get_args, override

import numpy as np
from msgspec import Struct

from core.arrays import Spins
from core.errors import InputError
from core.hopfield import learning
from core.hopfield.couplings.base import Couplings
from core.hopfield.couplings.dense import ExponentialCouplings, PolynomialCouplings
from core.hopfield.couplings.low_rank import LowRankCouplings
from core.hopfield.couplings.matrix import MatrixCouplings
from core.jobs import Job, scale_progress
from core.limits import MAX_MATRIX_NEURONS, MAX_NEURONS, MAX_PATTERN_CELLS
from core.numbers import format_editable_number
from core.parameters import (
    check_parameters,
    declare_choice,
    declare_number,
    declare_option,
    with_value,
)

Units = Literal["bipolar", "binary"]
WeightScale = Literal["1/N", "1/P", "1", "other"]
WEIGHT_SCALE = declare_choice(
    "Weight scale γ",
    {"1/N": "1/N", "1/P": "1/P", "1": "1", "other": "other"},
    "The factor in Hebb's rule, for N neurons and P memories. With 1, weights are whole numbers",
)
CUSTOM_RATE = declare_number("Value of γ", 1e-9, 1e6, "The factor in Hebb's rule")


class BaseRule(Struct, frozen=True, tag_field="name", forbid_unknown_fields=True):
    label: ClassVar[str]
    equation: ClassVar[str]
    help: ClassVar[str]
    units: ClassVar[tuple[Units, ...]] = ("bipolar",)  # the supported units, default first
    needs_matrix: ClassVar[bool] = False
    supports_self_connections: ClassVar[bool] = False  # whether the formula also defines wᵢᵢ

    @property
    def name(self) -> str:
        return str(self.__struct_config__.tag)

    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        raise NotImplementedError

    def compute_threshold(self, patterns: Spins) -> float:
        return 0.0


class Hebb(BaseRule, frozen=True, tag="hebb"):
    label = "Hebb"
    equation = "wᵢⱼ = γ Σ xᵢ xⱼ"
    help = "Neurons that agree in a memory excite each other. Holds about 0.14 N random patterns."
    units = ("bipolar", "binary")
    supports_self_connections = True

    gamma: Annotated[WeightScale, WEIGHT_SCALE] = "1/N"
    rate: Annotated[float, CUSTOM_RATE] = 0.5  # used if `gamma` is "other"

    def compute_scale(self, pattern_count: int, size: int) -> float:
        """Return 1/γ."""
        return {"1/N": size, "1/P": pattern_count, "1": 1, "other": 1 / self.rate}[self.gamma]

    def format_gamma(self, pattern_count: int, size: int) -> str:
        """Return the value of γ as text, such as "1/8"."""
        if self.gamma == "other":
            return format_editable_number(self.rate)
        return self.gamma.replace("N", str(size)).replace("P", str(pattern_count))

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        scale = self.compute_scale(*patterns.shape)
        return LowRankCouplings((yield from learning.compute_codes(patterns)), scale)


class Projection(BaseRule, frozen=True, tag="projection"):
    label = "Projection"
    equation = "W = X⁺ X"
    help = "Cancels the crosstalk between memories, so that even similar ones are stable."
    supports_self_connections = True

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        basis = yield from scale_progress(learning.compute_orthonormal_basis(patterns), 0, 0.8)
        return LowRankCouplings(
            (yield from scale_progress(learning.compute_codes(basis), 0.8, 1)), 1
        )


class Storkey(BaseRule, frozen=True, tag="storkey"):
    label = "Storkey"
    equation = "W ← W + (x xᵀ − x hᵀ − h xᵀ + 2W) / N,  h = W x"
    help = "Learns one memory at a time, less what the weights already predict of it."
    needs_matrix = True

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        return MatrixCouplings((yield from learning.compute_storkey_weights(patterns)))


class Perceptron(BaseRule, frozen=True, tag="perceptron"):
    label = "Perceptron"
    equation = "wᵢⱼ ← wᵢⱼ + xᵢ xⱼ / N  while  xᵢ vᵢ ≤ κ"
    help = "Rehearses until every neuron is right in every memory. Up to 2 N; not symmetric."
    needs_matrix = True

    margin: Annotated[
        float, declare_number("Margin κ", 0, 10, "How firmly each neuron must hold its value")
    ] = 1.0
    epochs: Annotated[
        int, declare_number("Rehearsals", 1, 10_000, "The most passes through the memories")
    ] = 300

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        w = yield from learning.compute_perceptron_weights(patterns, self.margin, self.epochs)
        return MatrixCouplings(w, scale=len(w))


class Covariance(BaseRule, frozen=True, tag="covariance"):
    label = "Covariance"
    equation = "wᵢⱼ = Σ (xᵢ − a)(xⱼ − a) / (N a (1 − a))"
    help = "Hebb's rule measured from the mean activity a. Made for sparse patterns and 0/1 units."
    units = ("binary", "bipolar")
    supports_self_connections = True

    threshold: Annotated[
        float, declare_number("Threshold θ", -1, 2, "The input that a neuron needs to turn on")
    ] = 0.6
    adapt: Annotated[
        bool,
        declare_option(
            "Lower θ for dense patterns", "Keep θ under 0.7 − a, or all would fall silent"
        ),
    ] = True

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        a = _compute_mean_activity(patterns)
        codes = yield from learning.compute_codes(patterns, lambda x: (x > 0) - a)
        # With a = 0 or 1 every code is 0, and so is every weight.
        return LowRankCouplings(codes, patterns.shape[1] * a * (1 - a) or 1)

    @override
    def compute_threshold(self, patterns: Spins) -> float:
        if self.adapt and patterns.size:
            return min(float(self.threshold), 0.7 - _compute_mean_activity(patterns))
        return float(self.threshold)


class Dense(BaseRule, frozen=True, tag="dense"):
    label = "Dense memory"
    equation = "E = −Σ F(pattern · x),  F(z) = zⁿ or exp z"
    help = "Sharper valleys in place of pairwise weights. Holds far more patterns than neurons."

    function: Annotated[
        Literal["polynomial", "exponential"],
        declare_choice(
            "Function F",
            {"polynomial": "Polynomial", "exponential": "Exponential"},
            "How steeply the energy falls near a memory",
        ),
    ] = "polynomial"
    degree: Annotated[
        int, declare_number("Degree n", 2, 20, "Of the polynomial; 2 acts like Hebb")
    ] = 3

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        codes = yield from learning.compute_codes(patterns)
        return (
            PolynomialCouplings(codes, self.degree)
            if self.function == "polynomial"
            else ExponentialCouplings(codes)
        )


class Bounded(BaseRule, frozen=True, tag="bounded"):
    label = "Bounded weights"
    equation = "wᵢⱼ ← clip(wᵢⱼ + xᵢ xⱼ / N, ±b / √N)"
    help = "Weights cannot grow past a bound, so new memories overwrite the oldest."
    needs_matrix = True

    bound: Annotated[
        float, declare_number("Bound b", 0.01, 10, "The lower, the sooner memories are overwritten")
    ] = 0.4

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        size = patterns.shape[1]
        return MatrixCouplings(
            (yield from learning.compute_bounded_weights(patterns, self.bound * size**0.5)),
            scale=size,
        )


class Decaying(BaseRule, frozen=True, tag="decaying"):
    label = "Decaying weights"
    equation = "wᵢⱼ ← exp(−1 / τN) wᵢⱼ + xᵢ xⱼ / N"
    help = "Each new memory fades the earlier ones, so the recent ones are kept."
    supports_self_connections = True

    lifetime: Annotated[
        float, declare_number("Lifetime τ", 0.01, 10, "A memory fades to 1/e after τN further ones")
    ] = 0.12

    @override
    def learn_couplings(self, patterns: Spins) -> Job[Couplings]:
        count, size = patterns.shape
        # A weight is a product of two codes, so each code decays at half the rate.
        decay_factors = np.exp(-np.arange(count)[::-1] / (2 * self.lifetime * size))
        return LowRankCouplings(
            (yield from learning.compute_codes(patterns, lambda x: x * decay_factors)), size
        )


Rule = Hebb | Projection | Storkey | Perceptron | Covariance | Dense | Bounded | Decaying
RULES: dict[str, type[Rule]] = {rule.__struct_config__.tag: rule for rule in get_args(Rule)}


def resolve_rule(rule: str | Rule) -> Rule:
    """Return the default rule named `rule`, or validate and return a rule instance."""
    if isinstance(rule, Rule):
        check_parameters(rule)
        return rule
    if not isinstance(rule, str) or rule not in RULES:
        raise InputError(f"Unknown rule “{rule}”; expected one of: {', '.join(RULES)}.")
    return RULES[rule]()


def configure_rule(
    rule: str | Rule, gamma: float | str | None, self_connections: bool, has_thresholds: bool
) -> Rule:
    """Resolve `rule` and apply the other arguments of `Network.from_patterns` to it."""
    rule = resolve_rule(rule)
    if not isinstance(self_connections, bool | np.bool_):
        raise InputError(f"`self_connections` must be True or False, not {self_connections!r}.")
    if self_connections and not rule.supports_self_connections:
        raise InputError(describe_missing_diagonal(rule))
    if gamma is None:
        replaces_threshold = has_thresholds and isinstance(rule, Covariance)
        return Covariance(threshold=0, adapt=False) if replaces_threshold else rule
    if not isinstance(rule, Hebb):
        raise InputError(f"`gamma` requires the rule “hebb”; the rule is “{rule.name}”.")
    if isinstance(gamma, str) and gamma in ("1/N", "1/P"):
        return with_value(rule, "gamma", gamma)
    if not isinstance(gamma, int | float | np.integer | np.floating):
        raise InputError(f"`gamma` must be a number, “1/N” or “1/P”, not {gamma!r}.")
    return Hebb("1") if gamma == 1 else with_value(Hebb("other"), "rate", float(gamma))


def describe_missing_diagonal(rule: Rule) -> str:
    names = ", ".join(name for name, other in RULES.items() if other.supports_self_connections)
    return f"Self-connections require one of the rules {names}; the rule is “{rule.name}”."


def check_rule_supported(rule: Rule, units: Units, neuron_count: int, pattern_count: int) -> None:
    if units not in get_args(Units):
        raise InputError(f"The units must be bipolar or binary, not {units}.")
    if units not in rule.units:
        raise InputError(
            f"0/1 units require one of the Hebb and covariance rules; the rule is “{rule.name}”."
        )
    MAX_NEURONS.check_amount(neuron_count)
    MAX_PATTERN_CELLS.check_amount(pattern_count * neuron_count)
    if rule.needs_matrix:
        MAX_MATRIX_NEURONS.check_amount(neuron_count)


def get_unsupported_reason(rule: Rule, units: Units, neuron_count: int, pattern_count: int) -> str:
    """Return the reason why this combination is unsupported, or "" if it is supported."""
    try:
        check_rule_supported(rule, units, neuron_count, pattern_count)
    except InputError as error:
        return str(error)
    return ""


def _compute_mean_activity(patterns: Spins) -> float:
    """Return a, the fraction of cells that are on."""
    return int(np.count_nonzero(patterns > 0)) / patterns.size
