"""Makes the resampling nodes of an ONNX model run correctly on the backend that you name.

`repair` returns a model, and raises RepairError if it cannot. `fix`, `check` and `survey` return
the JSON report, and raise nothing for a model that fails: look at its "exit_status". Bad options
raise ValueError.
"""

from __future__ import annotations

import glob
import json
import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from importlib import metadata, util
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, TYPE_CHECKING, Any, Literal, TypedDict, TypeVar, cast

from onnx_resize_fix._display import DisplayedReport
from onnx_resize_fix._workspace import FilePath, ModelSource, Workspace, is_path, is_proto
from onnx_resize_fix.report import Report

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from onnx import ModelProto
    from typing_extensions import Unpack

    __version__: str
else:

    def __getattr__(name: str) -> str:
        if name != "__version__":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return _run(["--version"], [], {}).split()[-1]


InMemory = TypeVar("InMemory", "ModelProto", bytes)

__all__ = [
    "BINARY",
    "SAMPLES",
    "Options",
    "RepairError",
    "Report",
    "check",
    "explain",
    "fix",
    "html",
    "repair",
    "survey",
    "write_profile",
]


def _find_binary() -> str:
    name = "onnx-resize-fix.exe" if os.name == "nt" else "onnx-resize-fix"
    packages = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # pip records where it put the program, but with --target moves it to bin afterwards.
    moved = os.path.join(packages, "bin", name)
    recorded = (
        os.path.normpath(str(file.locate()))
        for installed in metadata.distributions(name="onnx-resize-fix", path=[packages])
        for file in installed.files or ()
        if file.parts[-2:] in (("bin", name), ("Scripts", name))
    )
    return moved if os.path.isfile(moved) else next(recorded, moved)


BINARY = _find_binary()
# The folder of the models that the manual's examples use.
SAMPLES = Path(__file__).with_name("models")
_TAKE_ARRAYS = ("verify_input", "expect")
# With these options the program neither runs the model nor writes another file.
_ONLY_REWRITE = {
    "target",
    "opset",
    "like",
    "input_shape",
    "input_value",
    "sizes",
    "qdq",
    "unsafe_fixes",
    "faster",
    "select",
    "ignore",
}


def _environment(words: Sequence[str]) -> dict[str, str]:
    """Names this Python and its ONNX Runtime: the program looks only in active environments."""
    # A backend is best served by the runtime beside it.
    names_backend = any(word.startswith("--verify-on") for word in words)
    found = None if names_backend else util.find_spec("onnxruntime")
    folder = os.path.join(os.path.dirname(found.origin), "capi") if found and found.origin else ""
    has_library = glob.glob(os.path.join(glob.escape(folder), "*onnxruntime.*")) if folder else []
    runtime = {"ONNX_RESIZE_FIX_RUNTIME": folder} if has_library else {}
    return runtime | {"ONNX_RESIZE_FIX_PYTHON": sys.executable} | dict(os.environ)


class Options(TypedDict, total=False):
    """The command's options, with underscores for dashes."""

    target: str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
    runner: str | Sequence[str]
    opset: int
    like: Literal["pytorch", "tensorflow"]
    input_shape: Mapping[str, Sequence[int | str]]
    input_value: Mapping[str, float | Sequence[float]]
    sizes: Literal["auto", "always", "never"]
    qdq: Literal["exact", "float", "keep"]
    unsafe_fixes: bool
    faster: bool
    select: str | Sequence[str]
    ignore: str | Sequence[str]
    verify: bool
    verify_on: str
    python: str | os.PathLike[str]
    save_failure: str | os.PathLike[str]
    verify_input: Mapping[str, FilePath | ArrayLike] | str | os.PathLike[str]
    expect: Mapping[str, FilePath | ArrayLike]
    verify_timeout: float
    verify_atol: float
    verify_rtol: float
    verify_steps: int
    verify_library: str | os.PathLike[str]
    baseline: str | os.PathLike[str]
    write_baseline: str | os.PathLike[str]
    config: str | os.PathLike[str]
    jobs: int


class RepairError(RuntimeError):
    """`report` says what went wrong. `model` has the fixes that could be made, or is None."""

    def __init__(self, report: Report, model: ModelProto | bytes | None = None) -> None:
        super().__init__(report)
        self.report = report
        self.model = model


def repair(model: InMemory, **options: Unpack[Options]) -> InMemory:
    """Returns a repaired copy of a ModelProto, or of a serialized model.

    Raises RepairError if a fault remains, or if the model cannot be read or fails to verify.
    """
    if is_path(model):
        raise TypeError("repair takes an onnx.ModelProto or bytes; for a file, call fix")
    if not isinstance(model, bytes) and is_proto(model) and _ONLY_REWRITE.issuperset(options):
        quick = _repair_skeleton(model, options)
        if quick is not None:
            return quick
    with TemporaryDirectory() as folder:
        output = Path(folder, "fixed.onnx")
        text = _run_in(Workspace(folder), ["--format=json", f"--output={output}"], [model], options)
        report = _parse(text)
        repaired = _load_like(model, output) if output.exists() else None
    if report["exit_status"] != 0 or repaired is None:
        raise RepairError(report, repaired)
    return cast("InMemory", repaired)


def _repair_skeleton(model: ModelProto, options: Options) -> ModelProto | None:
    """None if the program needs a weight or leaves a fault, and so needs the whole model."""
    from google.protobuf.message import DecodeError, EncodeError

    from onnx_resize_fix._skeleton import Weights, skeleton_of

    if not model.HasField("graph"):
        return None
    command = [BINARY, "--quiet", "--output=-", *_flags_of(options), "-"]
    # Each step overlaps with one of the program's: its start, its work and its exit.
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as program:
        given, printed = cast("IO[bytes]", program.stdin), cast("IO[bytes]", program.stdout)
        _enlarge(given)
        _enlarge(printed)
        try:
            with given:
                given.write(skeleton_of(model))
        except (EncodeError, ValueError, OSError):
            # It is still above 2 GiB, or the program has refused an option.
            program.kill()
            return None
        weights = Weights(model)
        are_whole = weights.are_whole()
        repaired = printed.read()
        try:
            result = weights.joined_with(repaired)
        except DecodeError:
            return None
    return result if program.returncode == 0 and are_whole else None


def _enlarge(pipe: IO[bytes]) -> None:
    """Makes room for a usual graph, so that its writer need not wait for the reader."""
    if sys.platform == "linux":
        import fcntl

        # Python 3.9 has no name for F_SETPIPE_SZ. Linux refuses it to a user with many pipes.
        with suppress(OSError):
            fcntl.fcntl(pipe, 1031, 1 << 20)


def _load_like(model: ModelProto | bytes, path: Path) -> Any:
    if not isinstance(model, (bytes, bytearray, memoryview)):
        import onnx

        return onnx.load(path)
    if any(path.parent.glob(f"{path.stem}*data")):
        raise ValueError("the result is above 2 GiB, too large for bytes; pass an onnx.ModelProto")
    return path.read_bytes()


def fix(model: ModelSource, output: FilePath, **options: Unpack[Options]) -> Report:
    """Repairs one model. Nothing is written if the exit status is 2 or 3."""
    return _report(
        ["--output", os.path.join(".", output) if output == "-" else os.fspath(output)],
        [model],
        options,
    )


def check(*paths: ModelSource, **options: Unpack[Options]) -> Report:
    """Reports on models, which may be files, folders, ModelProtos or bytes."""
    return _report(["--check"], paths, options)


def survey(*paths: ModelSource, **options: Unpack[Options]) -> Report:
    """Fills each model's "survey", with a row for every backend, or for each target given."""
    return _report(["--survey"], paths, options)


def html(*paths: ModelSource, **options: Unpack[Options]) -> str:
    """What check() finds, with the survey and pictures, as one page. It holds failures too."""
    return _run(["--check", "--format=html"], paths, options)


def explain(text: str, **options: Unpack[Options]) -> str:
    """Explains a rule, or an error that a backend printed. Raises ValueError for any other text."""
    return _run(["--explain=-"], [], options, text)


def write_profile(path: str | os.PathLike[str], **options: Unpack[Options]) -> str:
    """Measures the backend of `runner` or `verify_on`, for use as a `target`. Returns a summary."""
    return _run([f"--write-profile={os.fspath(path)}"], [], options)


def _flags(name: str, value: object) -> list[str]:
    flag = "--" + name.replace("_", "-")
    if value is None:
        return []
    if isinstance(value, str) and not value:
        raise ValueError(f"the option {name} is an empty string")
    if isinstance(value, bool):
        # False is spelled out, so that it overrides an options file.
        return [f"{flag}={str(value).lower()}"]
    if isinstance(value, Mapping) and name in ("input_shape", "input_value"):
        lists = {
            key: each if isinstance(each, Iterable) and not isinstance(each, str) else [each]
            for key, each in value.items()
        }
        return [f"{flag}={key}:{','.join(map(str, each))}" for key, each in lists.items()]
    if isinstance(value, Mapping):
        return [f"{flag}={key}={path}" for key, path in value.items()]
    if name == "runner" and isinstance(value, (list, tuple)):
        return [f"{flag}={shlex.join(map(str, value))}"]
    if isinstance(value, (Sequence, set, frozenset)) and not isinstance(value, str):
        return [f"{flag}={each}" for each in value]
    return [f"{flag}={value}"]


def _flags_of(options: Mapping[str, object]) -> list[str]:
    return [flag for name, value in options.items() for flag in _flags(name, value)]


def _report(mode: list[str], models: Sequence[ModelSource], options: Options) -> Report:
    return _parse(_run(["--format=json", *mode], models, options))


def _parse(text: str) -> Report:
    return cast(Report, DisplayedReport(json.loads(text)))


def _run(mode: list[str], models: Sequence[ModelSource], options: Options, text: str = "") -> str:
    has_arrays = any(isinstance(options.get(name), Mapping) for name in _TAKE_ARRAYS)
    if all(map(is_path, models)) and not has_arrays:
        return _call(mode, cast("Sequence[FilePath]", models), options, text)
    with TemporaryDirectory() as folder:
        return _run_in(Workspace(folder), mode, models, options)


def _run_in(
    workspace: Workspace, mode: list[str], models: Sequence[ModelSource], options: Options
) -> str:
    if not all(map(is_path, models)) and (options.get("baseline") or options.get("write_baseline")):
        raise ValueError("a baseline names models by their paths, so pass the model as a file")
    saved = {
        name: workspace.paths_of_arrays(value)
        for name, value in options.items()
        if name in _TAKE_ARRAYS and isinstance(value, Mapping)
    }
    paths = [workspace.path_of_model(model) for model in models]
    printed = _call(mode, paths, {**options, **saved})
    # The folder will be gone, so the report names only the files in it.
    prefix = os.path.join(workspace.folder, "")
    return printed.replace(json.dumps(prefix)[1:-1], "").replace(prefix, "")


def _call(
    mode: list[str], paths: Sequence[FilePath], options: Mapping[str, object], text: str = ""
) -> str:
    flags = _flags_of(options)
    command = [BINARY, *mode, *flags, "--", *(os.fspath(path) for path in paths)]
    given = text.encode(errors="replace")
    done = subprocess.run(
        command, input=given, capture_output=True, check=False, env=_environment(flags)
    )
    if not 0 <= done.returncode <= 255:
        raise subprocess.CalledProcessError(done.returncode, command, done.stdout, done.stderr)
    if not done.stdout:
        raise ValueError(done.stderr.decode(errors="replace").strip().removeprefix("error: "))
    return done.stdout.decode()
