import onnx
import pytest

from tests.support.tool import run_tool


@pytest.fixture
def fix(tmp_path):
    """Runs the tool on a model, a path or ONNX text. Returns its result and the output's path.

    Also holds it to what every run promises: the input is untouched, --check agrees, and a second
    run changes no byte.
    """

    def run(model, *flags, status=0):
        if isinstance(model, str):
            model = onnx.parser.parse_model(model)
        if isinstance(model, onnx.ModelProto):
            onnx.save(model, tmp_path / "model.onnx")
            model = tmp_path / "model.onnx"
        before = model.read_bytes()
        output = tmp_path / "fixed.onnx"
        result = run_tool(model, "-o", output, *flags)
        assert result.status in ([status] if status is not None else [0, 1]), (
            result.stdout + result.stderr
        )
        assert model.read_bytes() == before
        assert run_tool("--check", model, *flags).rules == result.rules

        # A pinned value is no input any more.
        flags = [
            flag
            for flag, last in zip(flags, ("", *flags), strict=False)
            if "--input-value" not in (flag, last)
        ]
        again = run_tool(output, "-o", tmp_path / "again.onnx", *flags)
        assert again.status == result.status, again.stdout + again.stderr
        assert (tmp_path / "again.onnx").read_bytes() == output.read_bytes(), again.stdout
        if result.status == 0:
            assert run_tool("--check", output, *flags).status == 0
        return result, output

    return run
