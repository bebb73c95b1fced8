"""Exports the tutorial's model, a small segmentation network with random weights."""

import numpy
import onnx
import torch
from torch.nn import functional


class Segmenter(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.encode = torch.nn.Conv2d(3, 8, 3, stride=2, padding=1)
        self.classify = torch.nn.Conv2d(8, 2, 1)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        small = functional.interpolate(image, scale_factor=0.75, mode="bilinear")
        scores = self.classify(self.encode(small).relu())
        return functional.interpolate(scores, size=image.shape[2:], mode="bicubic")


torch.manual_seed(0)
network, image = Segmenter().eval(), torch.rand(1, 3, 45, 62)
model = torch.onnx.export(network, (image,), output_names=["mask"], opset_version=18).model_proto
# The exporter stores its stack traces, with the paths of your machine.
for node in model.graph.node:
    node.ClearField("metadata_props")
onnx.save(model, "segmenter.onnx")
numpy.save("image.npy", image.numpy())
numpy.save("mask.npy", network(image).detach().numpy())
