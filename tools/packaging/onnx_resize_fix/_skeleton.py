"""A model without its large weights, which the program seldom reads and which take most of the
time to pass to it and back."""

from __future__ import annotations

from math import prod

from onnx import ModelProto, TensorProto, helper

# The program knows this location (lib/io/model_file.h), and fails if it needs what is there.
WITHHELD = "withheld by onnx_resize_fix"
# It folds constants of up to this many elements.
LARGEST_KEPT = 256
PLAIN_TYPES = (TensorProto.FLOAT, TensorProto.FLOAT16, TensorProto.INT8, TensorProto.UINT8)


class Skeleton:
    def __init__(self, model: ModelProto) -> None:
        self.proto = ModelProto()
        self.proto.CopyFrom(model)
        self.weights: list[TensorProto] = []
        for index, tensor in enumerate(model.graph.initializer):
            if not _is_large_and_plain(tensor):
                continue
            copy = self.proto.graph.initializer[index]
            copy.ClearField("raw_data")
            copy.data_location = TensorProto.EXTERNAL
            copy.external_data.add(key="location", value=WITHHELD)
            copy.external_data.add(key="offset", value=str(len(self.weights)))
            self.weights.append(tensor)

    def has_whole_weights(self) -> bool:
        """The program cannot check that, and would report a model that is damaged so."""
        return all(
            len(each.raw_data)
            == prod(each.dims) * helper.tensor_dtype_to_np_dtype(each.data_type).itemsize
            for each in self.weights
        )

    def with_weights(self, serialized: bytes) -> ModelProto | None:
        """What the program made of the skeleton, or None if a weight has left the main graph."""
        model = ModelProto.FromString(serialized)
        missing = serialized.count(WITHHELD.encode())
        for tensor in model.graph.initializer:
            if tensor.external_data and tensor.external_data[0].value == WITHHELD:
                name = tensor.name
                tensor.CopyFrom(self.weights[int(tensor.external_data[1].value)])
                tensor.name = name
                missing -= 1
        return None if missing else model


def _is_large_and_plain(tensor: TensorProto) -> bool:
    return (
        prod(tensor.dims) > LARGEST_KEPT
        and tensor.data_type in PLAIN_TYPES
        and tensor.HasField("raw_data")
        and not tensor.external_data
    )
