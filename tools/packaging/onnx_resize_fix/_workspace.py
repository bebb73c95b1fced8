"""Turns models and arrays in memory into the files that the program reads."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

if TYPE_CHECKING:
    from onnx import ModelProto

FilePath = Union[str, "os.PathLike[str]"]
ModelSource = Union[FilePath, bytes, "ModelProto"]


def is_path(source: object) -> bool:
    return isinstance(source, (str, os.PathLike))


def is_proto(source: object) -> bool:
    """Without importing onnx, which need not be installed."""
    return type(source).__name__ == "ModelProto"


class Workspace:
    """A temporary folder. Each method returns a path as it is, and saves anything else there."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.models = 0
        self.arrays = 0

    def path_of_model(self, model: ModelSource) -> str:
        if isinstance(model, (str, os.PathLike)):
            return os.fspath(model)
        self.models += 1
        path = self.folder / ("model.onnx" if self.models == 1 else f"model-{self.models}.onnx")
        if isinstance(model, (bytes, bytearray, memoryview)):
            path.write_bytes(model)
        elif is_proto(model):
            _save(model, path)
        else:
            raise TypeError(
                f"a model is a path, an onnx.ModelProto or bytes, not {type(model).__name__}"
            )
        return str(path)

    def paths_of_arrays(self, arrays: Mapping[str, Any]) -> dict[str, FilePath]:
        return {name: self._path_of_array(array) for name, array in arrays.items()}

    def _path_of_array(self, array: Any) -> str:
        if is_path(array):
            return str(os.fspath(array))
        import numpy

        self.arrays += 1
        path = self.folder / f"array-{self.arrays}.npy"
        numpy.save(path, numpy.asarray(array, order="C"), allow_pickle=False)
        return str(path)


def _save(model: ModelProto, path: Path) -> None:
    import onnx
    from google.protobuf.message import EncodeError

    try:
        serialized = model.SerializeToString()
    except (EncodeError, ValueError):
        # Some releases of Protobuf refuse a message above 2 GiB, and others write it.
        serialized = None
    if serialized is not None and len(serialized) <= onnx.checker.MAXIMUM_PROTOBUF:
        path.write_bytes(serialized)
        return
    del serialized
    # Saving with external data empties the tensors of the model that it is given.
    copy = onnx.ModelProto()
    copy.CopyFrom(model)
    onnx.save(
        copy,
        path,
        save_as_external_data=True,
        location=f"{path.name}.data",
        convert_attribute=True,
    )
