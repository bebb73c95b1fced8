"""Random GridSample, AffineGrid and RoiAlign nodes, each as a model with inputs and an answer."""

import random
from dataclasses import dataclass, field, replace

import numpy as np
import onnx
from onnx import helper, numpy_helper

from tests.support import resampler_oracle as oracle

OPERATORS = {"GridSample", "AffineGrid", "RoiAlign"}
# No coordinate comes nearer than this to a place where the output jumps, since float16 could not
# tell the two sides apart.
MARGIN = 0.06


@dataclass(frozen=True)
class Case:
    opset: int
    # The data's shape in the first run. In a dynamic model, each run has another.
    shape: tuple
    size: tuple
    dtype: type = np.float32
    dynamic: bool = False
    # Attributes that have their default are written too.
    explicit: bool = True
    seed: int = 0

    def lengths(self, run):
        def grown(shape):
            return tuple(length + run * (axis + 2) for axis, length in enumerate(shape))

        if not self.dynamic:
            return self.shape, self.size
        return (self.shape[0] + run, self.shape[1], *grown(self.shape[2:])), grown(self.size)

    def data(self, run):
        """float16 holds each value."""
        noise = np.random.default_rng([self.seed, run])
        return self.dtype(noise.integers(0, 256, self.lengths(run)[0]) / 256)

    def attributes(self, defaults, **values):
        return {
            name: value
            for name, value in values.items()
            if self.explicit or value != defaults[name]
        }

    def count_in(self, name):
        """The name of a dynamic first dimension."""
        return "boxes" if isinstance(self, RoiAlign) and name != "x" else "batch"

    def inputs(self, run=0):
        return {name: each for name, each in self.tensors(run).items() if name not in self.stored}

    def model(self):
        def declared(name, first, second):
            shape = [
                length if length == other else f"{name}{axis}" if axis else self.count_in(name)
                for axis, (length, other) in enumerate(zip(first.shape, second.shape, strict=True))
            ]
            return helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(first.dtype), shape
            )

        tensors, others = self.tensors(0), self.tensors(int(self.dynamic))
        outputs = (self.dtype(self.expected(run)) for run in (0, int(self.dynamic)))
        nodes = self.nodes()
        graph = helper.make_graph(
            nodes,
            "resampler",
            [declared(name, each, others[name]) for name, each in self.inputs().items()],
            [declared("y", *outputs)],
            [numpy_helper.from_array(tensors[name], name) for name in self.stored],
        )
        opsets = [helper.make_opsetid("", self.opset)]
        ir_version = max(helper.find_min_ir_version_for(opsets), 4)
        opsets += [helper.make_opsetid(each.domain, 1) for each in nodes if each.domain]
        return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)


@dataclass(frozen=True)
class AffineGrid(Case):
    align_corners: bool = False
    stored: tuple = ("size",)

    def tensors(self, run):
        shape, size = self.lengths(run)
        noise = np.random.default_rng([self.seed, run, 1])
        theta = np.eye(len(size), len(size) + 1) + noise.uniform(
            -0.4, 0.4, (shape[0], len(size), len(size) + 1)
        )
        return {"theta": self.dtype(np.float16(theta)), "size": np.int64([*shape[:2], *size])}

    def expected(self, run=0):
        return oracle.affine_grid(*self.tensors(run).values(), self.align_corners)

    def nodes(self, output="y"):
        attributes = self.attributes({"align_corners": 0}, align_corners=int(self.align_corners))
        return [helper.make_node("AffineGrid", ["theta", "size"], [output], "affine", **attributes)]


@dataclass(frozen=True)
class GridSample(Case):
    mode: str = "linear"
    padding: str = "zeros"
    align_corners: bool = False
    # Where the grid comes from: "input", "constant", "resize" (a constant that scales the image)
    # or "affine".
    grid: str = "input"
    domain: str = ""

    @property
    def stored(self):
        return {"input": (), "affine": ("size",)}.get(self.grid, ("grid",))

    @property
    def affine(self):
        common = {name: getattr(self, name) for name in Case.__dataclass_fields__}
        return AffineGrid(**common, align_corners=self.align_corners)

    def points(self, run):
        shape, size = self.lengths(run)
        if self.grid == "affine":
            return self.affine.expected(run)
        if self.grid == "resize":
            theta = np.tile(np.eye(len(size), len(size) + 1), (shape[0], 1, 1))
            return self.dtype(oracle.affine_grid(theta, (*shape[:2], *size), self.align_corners))
        noise = np.random.default_rng([self.seed, run, 2])
        grid = np.float16(noise.uniform(-1.4, 1.4, (shape[0], *size, len(size))))
        lengths = np.array(shape[:1:-1])
        for _ in range(50 if self.mode == "nearest" else 0):
            ties = np.abs(oracle.coordinates(grid, lengths, self.align_corners) % 1 - 0.5) < MARGIN
            grid[ties] = noise.uniform(-1.4, 1.4, ties.sum())
        return self.dtype(grid)

    def tensors(self, run):
        others = self.affine.tensors(run) if self.grid == "affine" else {"grid": self.points(run)}
        return {"x": self.data(run), **others}

    def expected(self, run=0):
        settings = (self.mode, self.padding, self.align_corners)
        return oracle.grid_sample(self.data(run), self.points(run), *settings)

    def nodes(self):
        prefix = "bi" if self.opset < 20 or self.domain else ""
        attributes = self.attributes(
            {"mode": prefix + "linear", "padding_mode": "zeros", "align_corners": 0},
            mode=self.mode if self.mode == "nearest" else prefix + self.mode,
            padding_mode=self.padding,
            align_corners=int(self.align_corners),
        )
        node = helper.make_node("GridSample", ["x", "grid"], ["y"], "warp", **attributes)
        node.domain = self.domain
        return [*(self.affine.nodes("grid") if self.grid == "affine" else []), node]


@dataclass(frozen=True)
class RoiAlign(Case):
    boxes: int = 3
    scale: float = 1.0
    sampling_ratio: int = 0
    half_pixel: bool = False
    stored: tuple = field(default=())

    def span(self, noise, length, bins):
        """The two ends of a box, which may reach out of the image."""
        while True:
            start = noise.uniform(-2.5, 0.7 * length)
            ends = np.float64(np.float16([start, start + noise.uniform(0.3, 0.7 * length + 1)]))
            samples = oracle.box_samples(*ends, bins, self.sampling_ratio, self.half_pixel)
            jumps = [*(samples + 1).flat, *(samples - length).flat]
            width = (ends[1] - ends[0]) / bins
            if np.abs([*jumps, width - max(round(width), 1)]).min() > MARGIN:
                return ends

    def tensors(self, run):
        shape = self.lengths(run)[0]
        noise = np.random.default_rng([self.seed, run, 3])
        count = self.boxes + 2 * run * self.dynamic
        spans = [
            [self.span(noise, shape[axis], self.size[axis - 2]) for axis in (3, 2)]
            for _ in range(count)
        ]
        boxes = np.reshape(spans, (count, 2, 2)).transpose(0, 2, 1).reshape(count, 4) / self.scale
        images = noise.integers(0, shape[0], count)
        return {"x": self.data(run), "boxes": self.dtype(boxes), "images": images}

    def expected(self, run=0):
        settings = (self.size, self.scale, self.sampling_ratio, self.half_pixel)
        return oracle.roi_align(*self.tensors(run).values(), *settings)

    def nodes(self):
        attributes = self.attributes(
            {"mode": "avg", "sampling_ratio": 0, "spatial_scale": 1.0},
            mode="avg",
            sampling_ratio=self.sampling_ratio,
            spatial_scale=self.scale,
        )
        if self.opset >= 16:
            attributes |= self.attributes(
                {"coordinate_transformation_mode": "half_pixel"},
                coordinate_transformation_mode="output_" * (not self.half_pixel) + "half_pixel",
            )
        attributes |= {"output_height": self.size[0], "output_width": self.size[1]}
        return [helper.make_node("RoiAlign", ["x", "boxes", "images"], ["y"], "pool", **attributes)]


def draw_grid_sample(generator, common):
    axes = generator.choice([2, 2, 2, 2, 3])
    grid = generator.choice(["input"] * 6 + ["constant", "resize", "affine"])
    grid = "input" if common["dynamic"] else grid
    modes = ["linear", "linear"] + ["cubic"] * (axes == 2)
    # A computed grid cannot keep its distance from the ties.
    modes += ["nearest"] * (grid in ("input", "constant"))
    needs_20 = axes == 3 or grid == "affine"
    opset = generator.choice([20, 20, 22] if needs_20 else [13, 16, 16, 17, 18, 20, 20, 22])
    return GridSample(
        opset,
        *draw_shapes(generator, axes),
        **common,
        mode=generator.choice(modes),
        padding=generator.choice(["zeros", "border", "reflection"]),
        align_corners=generator.random() < 0.5,
        grid=grid,
        domain="com.microsoft" if opset < 16 else "",
    )


def draw_shapes(generator, axes):
    longest = 20 if axes == 2 else 8
    image = [generator.randint(2, longest) for _ in range(axes)]
    size = tuple(generator.randint(2, longest) for _ in range(axes))
    return (generator.choice([1, 1, 2, 3]), generator.choice([1, 3, 4, 8]), *image), size


def draw_affine_grid(generator, common):
    return AffineGrid(
        20,
        *draw_shapes(generator, generator.choice([2, 2, 3])),
        **common,
        align_corners=generator.random() < 0.5,
        stored=() if common["dynamic"] else ("size",),
    )


def draw_roi_align(generator, common):
    opset = generator.choice([10, 11, 13, 16, 16, 17, 18, 22])
    stored = generator.choice([(), (), ("images",), ("boxes", "images")])
    return RoiAlign(
        opset,
        draw_shapes(generator, 2)[0],
        (generator.randint(1, 7), generator.randint(1, 7)),
        **common,
        boxes=generator.randint(1, 6),
        scale=generator.choice([1.0, 0.5, 0.25, 0.0625]),
        sampling_ratio=generator.choice([0, 0, 1, 2, 2, 3]),
        half_pixel=opset >= 16 and generator.random() < 0.7,
        stored=() if common["dynamic"] else stored,
    )


def cases(seed, count, dynamic=False, newest_opset=23):
    """Six in ten are a GridSample, three a RoiAlign and one an AffineGrid."""
    generator = random.Random(seed)
    draws = [draw_grid_sample] * 6 + [draw_roi_align] * 3 + [draw_affine_grid]
    drawn = []
    for number in range(count):
        common = {"dynamic": dynamic, "explicit": generator.random() < 0.7, "seed": seed + number}
        case = generator.choice(draws)(generator, common)
        drawn.append(replace(case, opset=min(case.opset, max(newest_opset, 20))))
    return drawn


def operators_in(path):
    return [node.op_type for node in onnx.load(path).graph.node]
