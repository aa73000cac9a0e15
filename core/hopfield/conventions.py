"""The conventions on which courses differ, declared once for documents and experiments."""

from core.parameters import declare_choice, declare_option

UNITS = declare_choice(
    "Units", {"bipolar": "+1 / −1", "binary": "1 / 0"}, "The two states of a neuron"
)
TIES = declare_choice(
    "Ties (v = 0)",
    {"keep": "keep state", "up": "up: turn on", "down": "down: turn off"},
    "What a neuron does when its input is exactly 0. “Up” is sgn(0) = +1",
)
SELF_CONNECTIONS = declare_option(
    "Self-connections wᵢᵢ",
    "Keep the diagonal that the learning rule gives, instead of setting it to 0",
)
ENERGY_FACTOR = declare_choice(
    "Energy E",
    {"1/2": "−½ Σ wᵢⱼ xᵢ xⱼ", "1": "−Σ wᵢⱼ xᵢ xⱼ"},
    "The sum runs over all i and j. Without the ½, every energy doubles and runs stay the same",
)
UPDATE_ORDER = declare_choice(
    "Order",
    {order: order for order in ("shuffled", "random", "sequential", "synchronous")},
    "Shuffled: each sweep in a fresh order. Random: independent picks. Sequential: in a "
    "fixed order. Synchronous: all at once",
)
