# pip install iree-base-compiler iree-base-runtime onnx
# IREE, on the CPU.
from collections.abc import Callable, Sequence
from importlib import metadata
from typing import Any

from iree import compiler, runtime
from iree.compiler.tools.import_onnx import __main__ as importer


def version() -> str:
    return metadata.version("iree-base-compiler")


def load(path: str, inputs: dict[str, Any], outputs: Sequence[str]) -> Callable[[], list[Any]]:
    importer.main(importer.parse_arguments([path, "-o", "model.mlir"]))
    try:
        program = compiler.compile_file(
            "model.mlir",
            target_backends=["llvm-cpu"],
            extra_args=["--iree-llvmcpu-target-cpu=host"],
        )
    except compiler.CompilerToolError as error:
        # The rest of its message is the command line, and the operation in full.
        causes = [line.partition("error: ")[2] for line in str(error).splitlines()]
        raise RuntimeError(next(filter(None, causes), str(error)).split(": %")[0]) from None
    module = runtime.load_vm_flatbuffer(program, driver="local-sync")

    def run() -> list[Any]:
        result = module.main(*inputs.values())
        return [each.to_host() for each in ([result] if hasattr(result, "to_host") else result)]

    return run
