"""Plasticity rules Δw = F(xⱼ, xᵢ, γ, t, θ); xⱼ is presynaptic and xᵢ postsynaptic activity."""

import math
from typing import Annotated, ClassVar, Self, override

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from core.arrays import Floats
from core.numbers import fit_formula_format, format_operand, format_signed_number
from core.parameters import declare_number

LearningRate = Annotated[
    float, declare_number("Learning rate γ", 0, 1, "How far one step moves the weight")
]
MAX_SPIKE_INTERVAL_MS = 100
MAX_OUTPUT_COUNT = 16
MAX_OJA_RATE = 1e9  # a suitable rate is inversely proportional to the inputs' variance
_EARLIER_MASK = np.tri(MAX_OUTPUT_COUNT, k=-1)

_SYMBOLS = {
    "gamma": "γ",
    "pre": "xⱼ",
    "post": "xᵢ",
    "w": "w",
    "theta": "θ",
    "decay": "λ",
    "pre_threshold": "θⱼ",
    "post_threshold": "θᵢ",
    "strengthening": "A₊",
    "weakening": "A₋",
    "tau_before": "τ₊",
    "tau_after": "τ₋",
    "interval": "Δt",
}


class PlasticityRule(Struct, frozen=True, forbid_unknown_fields=True):
    """One form of F with its parameters."""

    title: ClassVar[str]
    summary: ClassVar[str]

    @property
    def formula(self) -> str:
        """The right-hand side of Δw, with a field in braces for each quantity."""
        raise NotImplementedError

    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        """Δw, elementwise for arrays. `theta` is the sliding threshold, if the rule has one."""
        raise NotImplementedError

    def compute_next_threshold(self, theta: float, post: float) -> float:
        """The sliding threshold one step later."""
        return theta

    def compute_residuals(self, inputs: Floats, responses: Floats, weights: Floats) -> Floats:
        """Return the `pre` that each synapse learns from. `responses` is a column."""
        return inputs

    def apply_schedule(self, step: int) -> Self:
        """Return the rule with the parameters that it has at `step`."""
        return self

    @property
    def equation(self) -> str:
        return "Δw = " + self.formula.format(**_SYMBOLS)

    def format_calculation(
        self, pre: float, post: float, w: float, theta: float, change: float
    ) -> str:
        """Format the formula in numbers with its result `change`, so that it holds as printed."""
        values = {"pre": pre, "post": post, "w": w, "theta": theta, **asdict(self)}

        def evaluate_rule(*operands: float) -> float:
            parameters = dict(zip(self.__struct_fields__, operands[4:], strict=True))
            return replace(self, **parameters).compute_weight_change(*operands[:4])

        digits, relation = fit_formula_format(evaluate_rule, list(values.values()), change, 3, 3)
        numbers = self.formula.format(
            **{name: format_operand(value, digits) for name, value in values.items()}
        )
        return f"{numbers} {relation} {format_signed_number(change, 3)}"


class PlainHebbRule(PlasticityRule, frozen=True):
    gamma: LearningRate = 0.1

    title = "Plain Hebb"
    summary = "The weight grows when both neurons are active. Nothing holds it back."
    formula = "{gamma}·{pre}·{post}"

    @override
    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        return self.gamma * pre * post


class Decay(PlasticityRule, frozen=True):
    gamma: LearningRate = 0.1
    decay: Annotated[
        float, declare_number("Decay λ", 0, 1, "The share of the weight lost a step")
    ] = 0.1

    title = "Decay"
    summary = "The weight leaks away. It levels off only while the activities are held."
    formula = "{gamma}·{pre}·{post} − {decay}·{w}"

    @override
    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        return self.gamma * pre * post - self.decay * w


class CovarianceRule(PlasticityRule, frozen=True):
    gamma: LearningRate = 0.1
    pre_threshold: Annotated[
        float,
        declare_number("Pre threshold θⱼ", -1, 1, "The activity that counts as usual for pre"),
    ] = 0.5
    post_threshold: Annotated[
        float,
        declare_number("Post threshold θᵢ", -1, 1, "The activity that counts as usual for post"),
    ] = 0.5

    title = "Covariance"
    summary = "The weight grows when the neurons agree, and shrinks when they disagree."
    formula = "{gamma}·({pre} − {pre_threshold})·({post} − {post_threshold})"

    @override
    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        return self.gamma * (pre - self.pre_threshold) * (post - self.post_threshold)


class Oja(PlasticityRule, frozen=True):
    gamma: Annotated[
        float,
        declare_number(
            "Learning rate γ",
            0,
            MAX_OJA_RATE,
            "How far one step moves the weight. Small inputs need more",
        ),
    ] = 0.002

    title = "Oja"
    summary = "The weights tend to length 1, along a centred cloud's long axis."
    formula = "{gamma}·{post}·({pre} − {post}·{w})"

    @override
    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        return self.gamma * post * (pre - post * w)


class Sanger(Oja, frozen=True):
    """Oja's rule for each output, on the part of the input that earlier outputs do not explain."""

    outputs: Annotated[
        int, declare_number("Outputs", 1, MAX_OUTPUT_COUNT, "How many directions to learn")
    ] = 2
    halving_steps: Annotated[
        int,
        declare_number(
            "Halving time τ", 0, 10**7, "Step t uses the rate γ / (1 + t/τ). 0 keeps γ constant"
        ),
    ] = 10_000

    title = "Sanger"
    summary = "Each output learns by Oja's rule, from what the outputs before it leave unexplained."

    @property
    @override
    def equation(self) -> str:
        return "Δw = γ·xᵢ·(rⱼ − xᵢ·w)"

    @override
    def compute_residuals(self, inputs: Floats, responses: Floats, weights: Floats) -> Floats:
        earlier_responses = _EARLIER_MASK[: len(weights), : len(weights)] * responses.T
        return np.asarray(inputs - earlier_responses @ weights)

    @override
    def apply_schedule(self, step: int) -> Self:
        if not self.halving_steps:
            return self
        return replace(self, gamma=self.gamma / (1 + step / self.halving_steps))


class Bcm(PlasticityRule, frozen=True):
    """The rule of Bienenstock, Cooper and Munro."""

    gamma: LearningRate = 0.001
    tau: Annotated[
        float, declare_number("Threshold time τ", 1, 10_000, "The steps over which θ averages xᵢ²")
    ] = 50.0

    title = "BCM"
    summary = "Responses above θ grow and those below shrink. θ follows the mean of xᵢ²."
    formula = "{gamma}·{pre}·{post}·({post} − {theta})"

    @override
    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        return self.gamma * pre * post * (post - theta)

    @override
    def compute_next_threshold(self, theta: float, post: float) -> float:
        return theta + (post * post - theta) / self.tau


class SpikeTiming(PlasticityRule, frozen=True):
    """Each step is one pair of spikes, Δt = t(post) − t(pre) apart. A silent neuron has none."""

    interval: Annotated[
        float,
        declare_number(
            "Interval Δt (ms)", -MAX_SPIKE_INTERVAL_MS, MAX_SPIKE_INTERVAL_MS, "From pre to post"
        ),
    ] = 10.0
    strengthening: Annotated[
        float, declare_number("Gain A₊", 0, 1, "The gain when pre fires just before post")
    ] = 0.1
    weakening: Annotated[
        float, declare_number("Loss A₋", 0, 1, "The loss when pre fires just after post")
    ] = 0.05
    tau_before: Annotated[
        float, declare_number("Window τ₊ (ms)", 1, 100, "How fast the gain fades with the interval")
    ] = 16.8
    tau_after: Annotated[
        float, declare_number("Window τ₋ (ms)", 1, 100, "How fast the loss fades with the interval")
    ] = 33.7

    title = "Spike timing"
    summary = "Pre just before post strengthens the synapse. The other order weakens it."

    @property
    @override
    def formula(self) -> str:
        if self.interval > 0:
            return "{strengthening}·{pre}·{post}·exp(−{interval}/{tau_before})"
        return "−{weakening}·{pre}·{post}·exp({interval}/{tau_after})" if self.interval else "0"

    def evaluate_window(self, interval_ms: float) -> float:
        """Return Δw for one spike pair. Simultaneous spikes have no order, and give 0."""
        if interval_ms > 0:
            return self.strengthening * math.exp(-interval_ms / self.tau_before)
        return -self.weakening * math.exp(interval_ms / self.tau_after) if interval_ms else 0.0

    @override
    def compute_weight_change[T: (float, Floats)](self, pre: T, post: T, w: T, theta: float) -> T:
        return pre * post * self.evaluate_window(self.interval)
