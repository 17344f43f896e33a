from plainmed.facts.verdict import Calibration, Judge, Passage, Strictness
from plainmed.text.glossary import Glossary

SOURCE, REWRITE = "The cough has lessened.", "The cough is less."


class Trusting:
    """A verifier that finds nothing wrong, and counts what it reads."""

    calibration = Calibration({}, {"check": 0, "gate": -4}, surprise_weight=4, lowest_score=-5)
    read = 0

    def scores(self, inputs):
        self.read += len(inputs)
        return [-9.0] * len(inputs)


def verdict(surprise, strictness):
    verifier = Trusting()
    (findings,) = Judge(Glossary(), verifier).judge([Passage(SOURCE, REWRITE, surprise=surprise)], strictness)
    return not findings, verifier.read


def test_the_gate_refuses_a_hopeless_candidate_unread():
    assert verdict(0.1, Strictness.GATE) == (True, 1)
    assert verdict(0.5, Strictness.GATE) == (False, 0)


def test_the_check_always_asks_the_verifier():
    assert verdict(0.5, Strictness.CHECK) == (True, 1)
