"""What is written for a provider that cannot run here stays on it, and is right on the CPU."""

from pathlib import Path

import onnx
import pytest

from tests.conformance import backend_map
from tests.conformance.suite import drawn
from tests.support import providers, runtime
from tests.support.dynamic import made_dynamic
from tests.support.tool import run_tool
from tests.support.unusual import Unusual, unusual_nodes


@pytest.fixture(scope="module")
def draw(tmp_path_factory):
    """The conformance suite's whole draw: its folder, and each file's node."""
    folder, seed = tmp_path_factory.mktemp("draw"), backend_map.SEED
    cases = [Unusual(node, "plain") for node in drawn(seed, backend_map.STATIC, False, False)]
    cases += made_dynamic(drawn(seed + 1, backend_map.DYNAMIC, False, False), seed)
    cases += unusual_nodes(seed + 2, backend_map.UNUSUAL)
    named = {f"{index}.onnx": case for index, case in enumerate(cases)}
    for name, case in named.items():
        onnx.save(case.model(), folder / name)
    return folder, named


@pytest.mark.parametrize("target", providers.ACCEPTS)
def test_every_operator_written_is_one_that_the_provider_accepts(target, draw, tmp_path):
    folder, cases = draw
    report = run_tool(folder, "--output-dir", tmp_path, "--target", target, "--format", "json").json
    left_to_cpu, wrong, cured = [], [], 0
    statuses = {Path(model["path"]).name: model["exit_status"] for model in report["models"]}
    for name, case in cases.items():
        status = statuses[name]
        before, after = onnx.load(folder / name), onnx.load(tmp_path / name)
        for node, written in providers.nodes_of(after):
            is_resize = node.op_type in ("Resize", "Upsample")
            is_new = not any(
                each.output == node.output and each.op_type == node.op_type
                for each in before.graph.node
            )
            # ONNX Runtime removes an Identity before it asks a provider.
            is_ours = status == 0 if is_resize else is_new and node.op_type != "Identity"
            if is_ours and not providers.ACCEPTS[target](written):
                left_to_cpu.append((case, written))
        # The CPU provider truncates a blend of integers, so it cannot stand in for one that stays.
        stays = any(node.op_type == "Resize" for node in after.graph.node)
        if status == 0 and isinstance(case, Unusual) and not (stays and case.blends_integers):
            cured += 1
            outputs = runtime.try_run(after, case.inputs())
            if outputs is None or case.error_of(outputs[0]) > 1e-4:
                wrong.append(case)
    assert (left_to_cpu, wrong) == ([], [])
    # Declining everything would pass the above.
    assert cured > 0.5 * (backend_map.STATIC + backend_map.UNUSUAL)
