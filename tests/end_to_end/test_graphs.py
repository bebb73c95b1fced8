"""Random graphs of many nodes. `tools/dev property --seed NUMBER --count 1` repeats one."""

import numpy as np
import pytest

from tests.property.compare import difference, excuses_in
from tests.property.scope import Trace
from tests.property.trial import verdicts

COUNT = 300


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return list(verdicts(range(COUNT), tmp_path_factory.mktemp("graphs")))


def test_no_result_is_invalid_changed_unreported_or_unsettled(results):
    if bad := [str(verdict) for verdict in results if verdict.faults]:
        pytest.fail("\n".join([f"{len(bad)} of {COUNT} results are bad", *bad]), pytrace=False)


def test_most_results_are_compared_in_full(results):
    assert sum(verdict.compared_in_full for verdict in results) > COUNT / 2


def test_many_of_those_were_rewritten(results):
    assert sum(verdict.compared_in_full and verdict.rewritten for verdict in results) > COUNT / 5


@pytest.mark.parametrize(
    ("kind", "action", "node", "length", "is_excused"),
    [
        ("repair", "2 values differ from those of ONNX Runtime", "resize1", 2, True),
        ("repair", "2 values differ from those of ONNX Runtime", "resize1", 3, False),
        ("repair", "2 values differ from those of ONNX Runtime", "resize12", 2, False),
        ("exact", "2 values differ from those of ONNX Runtime", "resize1", 2, False),
        ("repair", "replace it", "resize1", 2, False),
        ("unsafe", "replace it", "resize1_Resize", 3, True),
    ],
)
def test_a_finding_excuses_only_what_it_foretells(kind, action, node, length, is_excused):
    finding = {
        "rule": "target-refuses",
        "node": {"name": node, "output": node + "_y"},
        "fix": {"kind": kind, "action": action},
        "fixed": True,
    }
    trace = Trace(frozenset(["resize1"]))
    cause = difference(np.ones(length), np.zeros(2), trace, excuses_in([finding]))
    assert (cause is None) == is_excused
