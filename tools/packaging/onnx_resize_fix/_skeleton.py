"""Passes a model to the program without its large weights. The program seldom reads them, and
passing them to it and back would take most of the time."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any

from onnx import ModelProto, TensorProto, helper

if TYPE_CHECKING:
    from google.protobuf.message import Message

# The program knows this location (lib/io/model_file.h), and fails if it needs what is there.
WITHHELD = "withheld by onnx_resize_fix"
# It folds constants of up to this many elements.
LARGEST_KEPT = 256
PLAIN_TYPES = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.INT8, TensorProto.UINT8)


def skeleton_of(model: ModelProto) -> bytes:
    """Serializes the model with a reference in place of each large initializer."""
    skeleton = ModelProto(
        **_fields_except("graph", model), graph=_fields_except("initializer", model.graph)
    )
    withheld = TensorProto(data_location=TensorProto.EXTERNAL)
    withheld.external_data.add(key="location", value=WITHHELD)
    add = skeleton.graph.initializer.add
    for index, tensor in enumerate(model.graph.initializer):
        if not _is_large_and_plain(tensor):
            add().CopyFrom(tensor)
            continue
        reference = add()
        reference.CopyFrom(withheld)
        reference.name = tensor.name
        reference.data_type = tensor.data_type
        reference.dims.extend(tensor.dims[:])
        reference.external_data.add(key="offset", value=str(index))
    return bytes(skeleton.SerializeToString())


class Weights:
    """A copy of a model's initializers, to which the repaired skeleton is then added."""

    def __init__(self, model: ModelProto) -> None:
        # Fields that this release of onnx does not know stay in the copy.
        self.model = ModelProto()
        self.model.CopyFrom(model)
        for name in _fields_except("graph", self.model):
            self.model.ClearField(name)
        for name in _fields_except("initializer", self.model.graph):
            self.model.graph.ClearField(name)
        self.tensors = list(self.model.graph.initializer)

    def are_whole(self) -> bool:
        """Whether each withheld weight has all its bytes, which the program cannot see."""
        return all(
            len(each.raw_data)
            == prod(each.dims) * helper.tensor_dtype_to_np_dtype(each.data_type).itemsize
            for each in filter(_is_large_and_plain, self.tensors)
        )

    def joined_with(self, skeleton: bytes) -> ModelProto | None:
        """Returns the whole model, or None if a weight was duplicated or left the main graph."""
        self.model.MergeFromString(skeleton)
        initializers = self.model.graph.initializer
        wanted = list(initializers[len(self.tensors) :])
        missing = skeleton.count(WITHHELD.encode())
        for place, tensor in enumerate(wanted):
            if tensor.external_data and tensor.external_data[0].value == WITHHELD:
                wanted[place] = self.tensors[int(tensor.external_data[1].value)]
                if tensor.name:
                    wanted[place].name = tensor.name
                missing -= 1
        places = {id(tensor): place for place, tensor in enumerate(wanted)}
        if missing or len(places) < len(wanted):
            return None
        # Sorting moves the tensors without copying them.
        initializers.sort(key=lambda tensor: places.get(id(tensor), len(wanted)))
        del initializers[len(wanted) :]
        return self.model


def _fields_except(name: str, message: Message) -> dict[str, Any]:
    return {field.name: value for field, value in message.ListFields() if field.name != name}


def _is_large_and_plain(tensor: TensorProto) -> bool:
    return (
        # Slicing is faster than iterating.
        prod(tensor.dims[:]) > LARGEST_KEPT
        and tensor.data_type in PLAIN_TYPES
        and tensor.HasField("raw_data")
        and not tensor.external_data
    )
