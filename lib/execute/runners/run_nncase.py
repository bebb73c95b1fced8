# pip install nncase nncase-kpu
# Kendryte's nncase, compiled for the K230 without quantization, in its simulator. It needs .NET 7.
import importlib
import multiprocessing
import os
import sys
import sysconfig
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from importlib import metadata
from pathlib import Path
from typing import Any

# This is where conda-forge's dotnet-runtime goes. The simulator is a program among the packages.
if (DOTNET := Path(sys.base_prefix, "lib/dotnet")).is_dir():
    os.environ.setdefault("DOTNET_ROOT", str(DOTNET))
os.environ["DOTNET_CLI_TELEMETRY_OPTOUT"] = "1"
os.environ["PATH"] += os.pathsep + sysconfig.get_path("platlib")
nncase = importlib.import_module("nncase")

# .NET's threads do not survive a fork.
FORKS = False


def version() -> str:
    return metadata.version("nncase")


def simulate(program: bytes, inputs: list[Any]) -> list[Any]:
    simulator = nncase.Simulator()
    simulator.load_model(program)
    for index, data in enumerate(inputs):
        simulator.set_input_tensor(index, nncase.RuntimeTensor.from_numpy(data))
    simulator.run()
    return [simulator.get_output_tensor(i).to_numpy() for i in range(simulator.outputs_size)]


def simulate_apart(program: bytes, inputs: list[Any]) -> list[Any]:
    """The simulator aborts on much that it lacks, and needs nothing of .NET."""
    if sys.platform != "linux":
        return simulate(program, inputs)
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
        try:
            return child.submit(simulate, program, inputs).result()
        except BrokenExecutor:
            raise RuntimeError("the simulator crashed") from None


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    options = nncase.CompileOptions()
    options.target = "k230"
    compiler = nncase.Compiler(options)
    compiler.import_onnx(Path(path).read_bytes(), nncase.ImportOptions())
    compiler.compile()
    program = compiler.gencode_tobytes()
    return lambda: simulate_apart(program, list(inputs.values()))
