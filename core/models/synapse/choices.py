"""The names and titles of the synapse model's rules and input sources."""

from typing import Literal

from core.models.synapse.plasticity import (
    Bcm,
    CovarianceRule,
    Decay,
    Oja,
    PlainHebbRule,
    PlasticityRule,
    Sanger,
    SpikeTiming,
)

RuleName = Literal["hebb", "decay", "covariance", "oja", "bcm", "spike-timing", "sanger"]
SourceName = Literal["hand", "cloud", "ellipse", "points", "one-at-a-time"]

RULES: dict[str, type[PlasticityRule]] = {
    "hebb": PlainHebbRule,
    "decay": Decay,
    "covariance": CovarianceRule,
    "oja": Oja,
    "bcm": Bcm,
    "spike-timing": SpikeTiming,
    "sanger": Sanger,
}
RULE_TITLES = {name: rule.title for name, rule in RULES.items()}
SOURCE_TITLES = {
    "hand": "By hand",
    "cloud": "Matrix cloud",
    "ellipse": "Tilted cloud",
    "points": "Data table",
    "one-at-a-time": "One at a time",
}
# The source that best demonstrates each rule. Selecting the rule also selects this source.
DEFAULT_SOURCES: dict[RuleName, SourceName] = {
    "oja": "cloud",
    "bcm": "one-at-a-time",
    "sanger": "ellipse",
}
