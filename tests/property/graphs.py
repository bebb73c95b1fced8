"""Draws a whole model, and inputs for it."""

from dataclasses import dataclass

import numpy as np
from onnx import ModelProto, helper, shape_inference

from tests.property.chains import chain, graph_of, opsets_of
from tests.property.scope import Draft, Scope, Tensor, Trace
from tests.property.sites import Site, Unsuitable, filled_in

# L is an axis of the image, whatever its rank.
LAYOUTS = ["NCLL"] * 8 + ["NLLC", "NLLC", "LLC", "LLC", "CLL", "NLC", "NCL", "LL", "NCLLL"]
OPSETS = [7, 9, 10, 10, 10, 11, 11, 12, 13, 13, 13, 14, 15, 16, 17, 18, 18, 18, 19, 19, 20, 21]


@dataclass
class Graph:
    model: ModelProto
    # One for each of the model's outputs.
    traces: list[Trace]
    feeds: list[dict]
    dynamic_inputs: list[str]
    # The inputs with a static batch, if nothing else in the model holds the batch.
    batched_inputs: list[str]
    # The place of the faulty node, and the same model with a healthy node there.
    site: Site | None = None
    twin: ModelProto | None = None


def draw_lengths(random, layout):
    lengths = {"N": random.choice([1, 1, 2]), "C": random.randint(1, 4)}
    longest = 8 if len(layout) == 5 else 24
    image = random.sample(range(2, longest + 1), layout.count("L"))
    if random.random() < 0.06:
        image[random.randrange(len(image))] = 1
    return tuple(image.pop() if letter == "L" else lengths[letter] for letter in layout)


def draw_sources(draft, layout, is_static):
    """One input, or two whose images differ."""
    choices = [{}] * 3 * (is_static is not False)
    choices += [{"L": 1, "N": 0.5}, dict.fromkeys("NCL", 0.6)] * (is_static is not True)
    shares = draft.random.choice(choices)
    static = frozenset(a for a, kind in enumerate(layout) if not draft.chance(shares.get(kind, 0)))
    image = tuple(axis for axis, letter in enumerate(layout) if letter == "L")
    first = Tensor(draft.name("x"), draw_lengths(draft.random, layout), static, image)
    if draft.chance(0.7):
        return [first]
    other = draw_lengths(draft.random, layout)
    return [first, first.named(draft.name("x")).with_lengths({a: other[a] for a in image})]


def draw_feed(draft, layout, sources, index, with_infinity):
    """The first has the estimated lengths, the second any, and the third an axis of 0 or 1."""
    generator = np.random.default_rng(draft.random.getrandbits(32))
    feed = {name: draw() for name, draw in draft.parameters.items()}
    for source in sources:
        shape = list(source.lengths)
        dynamic = [axis for axis in range(draft.rank) if axis not in source.static]
        other = draw_lengths(draft.random, layout)
        for axis in dynamic if index > 0 else []:
            shape[axis] = other[axis]
        if dynamic and index == 2:
            shape[draft.random.choice(dynamic)] = draft.random.choice([0, 1, 1])
        low, high = (0, 256) if draft.dtype == np.uint8 else (-1, 1)
        data = feed[source.name] = generator.uniform(low, high, shape).astype(draft.dtype)
        if with_infinity and data.size:
            data.flat[generator.integers(data.size)] = np.inf
    return feed


def draw_graph(random, fault=None):
    """With a kind of fault, one node has it. May raise TooLarge or Unsuitable, and ONNX Runtime
    may refuse what it returns."""
    layout = random.choice(LAYOUTS)
    opset = random.choice([opset for opset in OPSETS if not fault or opset in fault.opsets])
    dtype = random.choice([np.float32] * 10 + [np.float16, np.uint8])
    quantized = dtype == np.float32 and opset >= 10 and random.random() < 0.15
    draft = Draft(random, opset, dtype, len(layout), quantized, wanted_fault=fault)
    draft.avoids_batch = layout[0] != "L" and draft.chance(0.5)
    scope = Scope(draft)
    sources = [scope.keep(source) for source in draw_sources(draft, layout, fault and fault.static)]
    ends = [chain(scope, source, random.randint(2, 6) // len(sources)) for source in sources]
    if draft.wanted_fault:
        raise Unsuitable
    outputs = {tensor.name: tensor.trace for tensor in ends + scope.observed}

    dynamic = [source.name for source in sources if len(source.static) < draft.rank]
    # It shows a pick that was written as a product, but blends promise nothing for it.
    with_infinity = dtype != np.uint8 and not any(trace.blended for trace in outputs.values())
    count = 3 if dynamic or draft.parameters else 1
    feeds = [draw_feed(draft, layout, sources, index, with_infinity) for index in range(count)]

    inputs = [
        draft.info(
            source.name,
            [
                n if a in source.static else f"{source.name}_{a}"
                for a, n in enumerate(source.lengths)
            ],
        )
        for source in sources
    ]
    for name in draft.parameters:
        element = helper.np_dtype_to_tensor_dtype(feeds[0][name].dtype)
        inputs.append(helper.make_tensor_value_info(name, element, feeds[0][name].shape))
    model = helper.make_model(
        graph_of(scope, inputs, [draft.info(name) for name in outputs]),
        opset_imports=opsets_of(draft)[: 1 + bool(draft.functions)],
        functions=[function.proto for function in draft.functions],
        ir_version=10 if opset >= 21 else 9 if opset >= 19 else 8,
    )
    has_batch = 0 in sources[0].static and 0 not in sources[0].image_axes and not draft.fixes_batch
    batched = [source.name for source in sources if has_batch]
    graph = Graph(model, list(outputs.values()), feeds, dynamic, batched, draft.site)
    if site := draft.site:
        graph.model, graph.twin = (
            filled_in(model, site, each) for each in (site.faulty, site.twin)
        )
        if site.kind.name == "valid-default":
            del feeds[-1][site.default]
    elif draft.chance(0.2):
        # Exporters and optimizers leave what onnx infers in the file.
        graph.model = shape_inference.infer_shapes(model)
    return graph
