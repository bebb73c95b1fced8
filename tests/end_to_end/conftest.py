import onnx
import pytest

from tests.support import tool
from tests.support.slow import is_slow
from tests.support.tool import run_tool
from tests.support.worker import shared_processes


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """Fails an unmarked test that needs a slow environment, before anything is installed."""
    install = tool.installed_environment

    def install_if_fast(*name):
        if any(map(is_slow, name)):
            pytest.fail(f"A test that needs {name[0]} must be marked with pytest.mark.slow.")
        return install(*name)

    with pytest.MonkeyPatch.context() as patch:
        if not item.get_closest_marker("slow"):
            patch.setattr(tool, "installed_environment", install_if_fast)
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def backends_keep_running():
    with shared_processes():
        yield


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
