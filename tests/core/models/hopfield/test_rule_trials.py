import pickle

import numpy as np
from msgspec.structs import replace

from core.hopfield.rules import Covariance, Hebb, Projection
from core.jobs import run_job
from core.models.hopfield import rule_trials
from core.models.hopfield.cues import AddNoise
from core.models.hopfield.memories import StoreRandom, UseRule
from core.models.hopfield.presets import create_network
from core.models.hopfield.stability_report import run_rule_trial

RULES = [Hebb(), Projection(), Covariance()]
DOCUMENT = StoreRandom(8).apply(create_network(40))


def test_cache_reruns_only_trials_whose_inputs_changed(monkeypatch):
    cache, run_rules = rule_trials.RuleTrialCache(), []

    def record_trial(document, rule):
        run_rules.append(rule)
        return run_rule_trial(document, rule)

    def list_rerun_rules(document):
        run_rules.clear()
        outcomes = []
        run_job(cache.compare_rules(document, RULES, outcomes.append))
        assert len(outcomes) == len(RULES)
        for rule, result in outcomes:
            expected = run_job(run_rule_trial(document, rule))
            assert np.array_equal(result.final_state, expected.final_state)
            assert result[1:] == expected[1:]
        return run_rules

    monkeypatch.setattr(rule_trials, "run_rule_trial", record_trial)
    assert list_rerun_rules(DOCUMENT) == RULES
    assert list_rerun_rules(UseRule(Covariance()).apply(DOCUMENT).advance_steps(9)) == []
    assert list_rerun_rules(replace(DOCUMENT, units="binary")) == [Hebb()]
    assert list_rerun_rules(replace(DOCUMENT, seed=2)) == RULES
    assert list_rerun_rules(replace(AddNoise(20).apply(DOCUMENT), seed=2)) == RULES


def test_trial_is_unchanged_when_sent_to_and_from_worker_process():
    expected = run_job(run_rule_trial(DOCUMENT, Projection()))
    document, rule = pickle.loads(pickle.dumps((DOCUMENT, Projection())))
    result = pickle.loads(pickle.dumps(run_job(run_rule_trial(document, rule))))
    assert np.array_equal(result.final_state, expected.final_state) and result[1:] == expected[1:]
