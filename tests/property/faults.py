"""The faults that the rules repair. Each function writes a faulty node and its healthy twin."""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from tests.property.resizes import length_of
from tests.property.sites import Kind, as_float, require

KINDS = {}


def fault(since=9, until=21, static=None, has_answer=True, is_evident=True):
    def register(write):
        name = write.__name__.replace("_", "-")
        opsets = range(since, until + 1)
        KINDS[name] = Kind(name, write, opsets, static, has_answer, is_evident and has_answer)
        return write

    return register


def valid_list(site):
    """The correct scales or sizes for Site.write. It also writes the twin."""
    if site.draft.opset >= 11 and site.is_static and site.draft.chance(0.4):
        site.twin_by_sizes()
        return {"sizes": site.constant(site.sizes())}
    site.twin_by_scales()
    return {"scales": site.constant(site.scales())}


def grid_for(values, dtype):
    """The step and zero point that a quantizer chooses for values that are not negative."""
    limits = np.iinfo(dtype)
    return np.float32(values.max() / (int(limits.max) - int(limits.min))), dtype(limits.min)


def through_quantizer(site, values):
    is_wide = not site.scope.in_function and site.draft.chance(0.25)
    dtype = np.uint16 if is_wide else site.choice(np.uint8, np.int8)
    domain = "com.microsoft" if is_wide and site.draft.opset < 21 else None
    grid = [site.constant(each) for each in grid_for(values, dtype)]
    stored = site.op("QuantizeLinear", site.constant(values), *grid, domain=domain)
    return site.op("DequantizeLinear", stored, *grid, domain=domain)


def stored_scales(site):
    step, zero_point = grid_for(site.scales(), np.uint8)
    return np.round(site.scales() / step).astype(np.uint8), step, zero_point


@fault(since=10)
def quantized_scales(site):
    site.write(scales=through_quantizer(site, site.scales()))
    site.twin_by_scales()
    site.maybe_show_shape()


@fault(since=10)
def stored_quantized_scales(site):
    site.write(scales=site.op("DequantizeLinear", *map(site.constant, stored_scales(site))))
    site.twin_by_scales()
    site.maybe_show_shape()


@fault(since=11, static=True)
def quantized_sizes(site):
    sizes = through_quantizer(site, site.sizes().astype(np.float32))
    site.write(sizes=site.op("Cast", sizes, to=TensorProto.INT64))
    site.twin_by_sizes()


@fault(since=11, static=True)
def quantized_roi(site):
    require(site.attributes["mode"] != "cubic" and "antialias" not in site.attributes)
    site.attributes["coordinate_transformation_mode"] = "tf_crop_and_resize"
    bounds = {
        axis: (site.choice(0, 0.125, 0.3), site.choice(0.75, 0.9, 1)) for axis in site.factors
    }

    def roi(axes):
        return np.float32([bounds.get(axis, (0, 1))[end] for end in (0, 1) for axis in axes])

    site.write(sizes=site.constant(site.sizes()), roi=through_quantizer(site, roi(site.axes)))
    site.write_twin(sizes=site.sizes(site.every_axis), roi=roi(site.every_axis))


@fault(since=10, is_evident=False)
def unlike_pair_on_scales(site):
    """A valid node: the Q and the DQ have different steps, and together they divide by 4."""
    zero_point = site.constant(np.uint8(0))
    stored = site.op(
        "QuantizeLinear", site.constant(site.scales() * 4), site.constant(np.float32(1)), zero_point
    )
    step = site.constant(np.float32(0.25))
    site.write(scales=site.op("DequantizeLinear", stored, step, zero_point))
    site.twin_by_scales()


@fault(is_evident=False)
def damaged_scales(site):
    stored, step, _ = stored_scales(site)
    site.write(scales=site.constant(stored * step))
    site.twin_by_scales()
    site.maybe_show_shape()


@fault()
def scales_of_another_type(site):
    if site.draft.chance(0.4):
        scales = site.op("Cast", site.constant(site.scales()), to=TensorProto.FLOAT16)
    else:
        scales = site.constant(site.scales().astype(site.choice(np.float16, np.float16, float)))
    site.write(scales=scales)
    site.twin_by_scales()
    site.maybe_show_shape()


@fault(since=11, static=True)
def sizes_of_another_type(site):
    site.write(sizes=site.constant(site.sizes().astype(site.choice(np.int32, np.float32))))
    site.twin_by_sizes()
    site.maybe_show_shape()


@fault(since=11, static=True)
def sizes_in_place_of_scales(site):
    site.write(inputs=[site.unused(site.faulty), site.constant(site.sizes())])
    site.twin_by_sizes()
    site.maybe_show_shape()


@fault(since=11)
def scales_in_another_place(site):
    # Whole numbers in the place of sizes could be sizes, unless a shape shows otherwise.
    before = site.choice(0, 2)
    unused = [site.unused(site.faulty) for _ in range(before)]
    site.write(inputs=[*unused, site.constant(site.scales())])
    site.twin_by_scales()
    site.show_shape("record", "neighbour", *["nothing"] * 3 * (before == 0))


@fault(since=11, static=True)
def scales_and_sizes(site):
    scales, sizes = site.scales(), site.sizes()
    wrong = site.choice(None, scales, sizes)
    if wrong is None:
        site.maybe_show_shape()
    else:
        wrong[site.axes.index(site.choice(*site.factors))] += 1
        site.show_shape("record", "neighbour", "nothing")
    site.write(scales=site.constant(scales), sizes=site.constant(sizes))
    site.twin_by_sizes()


@fault(static=True)
def wrong_length(site):
    lists_image = len(site.axes) < site.draft.rank
    axes = site.every_axis if lists_image else [a for a in site.axes if a in site.factors]
    require(len(axes) != len(site.axes))
    if site.draft.opset >= 11 and site.draft.chance(0.5):
        site.write(sizes=site.constant(site.sizes(axes)))
    else:
        site.write(scales=site.constant(site.scales(axes)))
    site.twin_by_scales()
    site.show_shape("record", "neighbour", "nothing")


def spoiled(site, values, invalid):
    """Replaces one value. The length of an image axis can only come from a shape."""
    index = site.draft.random.randrange(len(values))
    values[index] = invalid
    axis = site.axes[index]
    # The rules take axes 0 and 1 for a batch and channels here, and keep their lengths.
    require(axis >= 2 or site.factors.get(axis, 1) == 1)
    if axis in site.factors:
        site.show_shape("record", "neighbour")
    else:
        site.maybe_show_shape()
    return site.constant(values)


@fault(since=11, static=True)
def invalid_size(site):
    site.write(sizes=spoiled(site, site.sizes(), site.choice(0, -1)))
    site.twin_by_sizes()


@fault()
def invalid_scale(site):
    site.write(scales=spoiled(site, site.scales(), site.choice(0, -1)))
    site.twin_by_scales()


@fault(since=11, static=True)
def missing_list(site):
    site.write()
    site.twin_by_sizes()
    site.show_shape("record", "neighbour")


@fault(since=11)
def placeholder(site):
    given = valid_list(site)
    if site.draft.opset < 13:
        unused = ""
    else:
        unused = site.constant(np.float32([]))
        unused = site.op("Identity", unused) if site.draft.chance(0.5) else unused
    if "sizes" in given:
        site.write(inputs=[unused, unused, given["sizes"]])
    else:
        site.write(
            inputs=[unused, given["scales"], site.constant(np.int64([]))][: site.choice(2, 3)]
        )


@fault()
def wrong_operator(site):
    require(min(site.factors.values()) >= 1)
    mode = site.choice("nearest", "linear")
    site.attributes = {"mode": mode}
    scales = site.scales(site.every_axis)
    if site.draft.chance(0.3):
        site.add(site.faulty, [], "Upsample", mode=mode, scales=scales.tolist())
    else:
        operator = "Upsample" if site.draft.opset >= 10 else "Resize"
        site.add(site.faulty, [site.constant(scales)], operator, mode=mode)
    if site.draft.opset >= 11:
        site.attributes |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    site.twin_by_scales()


@fault(until=9, static=True)
def shrinking_upsample(site):
    axis = site.choice(*site.factors)
    length = site.source.lengths[axis]
    require(site.is_static and length % 2 == 0)
    site.attributes, site.factors = {"mode": "nearest"}, {axis: 0.5}
    site.resize_to({axis: length // 2})
    site.write(scales=site.constant(site.scales()))
    rows = site.twin.scope.integers(*range(0, length, 2))
    site.twin.scope.add("Gather", [site.source.name, rows], [site.output], axis=axis)


@fault(since=11, until=17)
def attribute_of_a_later_opset(site):
    extra = site.choice({"antialias": 0}, {"keep_aspect_ratio_policy": "stretch"})
    site.write(**valid_list(site), **extra)


@fault(since=18)
def policy_beside_scales(site):
    """The policy has no effect on scales, but ONNX Runtime refuses it beside constant ones."""
    policy = site.choice("not_larger", "not_smaller")
    site.write(scales=site.constant(site.scales()), keep_aspect_ratio_policy=policy)
    site.twin_by_scales()


@fault(since=13, is_evident=False)
def coordinates_of_another_opset(site):
    """ONNX Runtime takes these in any opset, so the node is its own twin."""
    if site.draft.opset < 19 and site.draft.chance(0.5):
        site.attributes["coordinate_transformation_mode"] = "half_pixel_symmetric"
    else:
        require(site.attributes["mode"] == "nearest")
        site.attributes["coordinate_transformation_mode"] = "tf_half_pixel_for_nn"
    site.write(**valid_list(site))


@fault()
def misspelled_mode(site):
    mode = site.attributes["mode"]
    names = [mode.upper(), mode.title()] + ["bi" + mode] * 2 * (mode != "nearest")
    site.write(**valid_list(site), mode=site.choice(*names))


@fault()
def unsorted_nodes(site):
    site.write(scales=as_float(site.faulty.scope, site.constant(site.scales())))
    site.faulty.scope.nodes.reverse()
    site.twin_by_scales()


@fault()
def repeated_cast(site):
    scales = site.constant(site.scales().astype(np.float16))
    cast = site.op("Cast", scales, name="cast", to=TensorProto.FLOAT)
    site.faulty.scope.nodes.append(site.faulty.scope.nodes[-1])
    site.write(scales=cast)
    site.twin_by_scales()


@fault()
def stray_cast(site):
    require(not site.in_main_graph and not site.scope.in_function)
    scales, cast = site.constant(site.scales().astype(np.float16)), site.draft.name("t")
    site.faulty.strays.append(helper.make_node("Cast", [scales], [cast], to=TensorProto.FLOAT))
    site.write(scales=cast)
    site.twin_by_scales()


def draw_wanted(site):
    """Lengths for the image, by axis. Many are ones that float32 scales miss by one."""

    def draw(length):
        lengths = range(length if site.draft.opset < 10 else 2, 17 if site.draft.rank == 5 else 49)
        short = [wanted for wanted in lengths if length_by_scale(length, wanted) < wanted]
        return site.choice(*(short if short and site.draft.chance(0.7) else lengths or [length]))

    wanted = {axis: draw(site.source.lengths[axis]) for axis in site.factors}
    site.resize_to(wanted)
    return wanted


def length_by_scale(length, wanted):
    return int(np.float32(length) * (np.float32(wanted) / np.float32(length)))


def sizes_chain(site, scope, axes, wanted, retype=lambda part: part):
    """The wanted lengths, among the input's own. `retype` changes each of the wanted ones."""
    shape = scope.op("Shape", site.source.name)
    parts = [
        retype(scope.integers(wanted[axis])) if axis in wanted else length_of(scope, shape, axis)
        for axis in axes
    ]
    return scope.op("Concat", *parts, axis=0)


def twin_by_chain(site, wanted):
    site.write_twin(sizes=sizes_chain(site, site.twin.scope, site.every_axis, wanted))


@fault(since=11)
def mixed_types(site):
    wanted = draw_wanted(site)
    require(len(wanted) < len(site.axes))
    retype = site.choice(
        lambda part: site.op("Cast", part, to=TensorProto.INT32),
        lambda part: site.op("Floor", part),
    )
    site.write(sizes=sizes_chain(site, site.faulty.scope, site.axes, wanted, retype))
    twin_by_chain(site, wanted)


@fault(since=11)
def sizes_computed_in_float16(site):
    shape = site.op("Shape", site.source.name)
    lengths = site.op("Gather", shape, site.constant(np.int64(site.axes)))
    narrow = site.op("Cast", lengths, to=TensorProto.FLOAT16)
    product = site.op("Mul", narrow, site.constant(site.scales().astype(np.float16)))
    site.write(sizes=site.op("Cast", product, to=TensorProto.INT64))
    site.twin_by_scales()


def ratios(site, wanted, axes):
    """The wanted lengths over the input's, for image axes."""
    shape = site.op("Shape", site.source.name)
    if site.draft.opset >= 15 and axes == site.every_axis[axes[0] :] and site.draft.chance(0.5):
        lengths = site.op("Shape", site.source.name, start=axes[0])
    else:
        lengths = site.op("Gather", shape, site.constant(np.int64(axes)))
    numerators = site.constant(np.float32([wanted[axis] for axis in axes]))
    return site.op("Div", numerators, as_float(site.faulty.scope, lengths))


def among_ones(site, scale_of):
    """Scales with 1 on every axis but those of the image."""
    parts = [
        scale_of(axis) if axis in site.factors else site.constant(np.float32([1]))
        for axis in site.axes
    ]
    return site.op("Concat", *parts, axis=0)


def write_scales_from_shapes(site, wanted):
    if set(site.axes) == set(wanted):
        scales = ratios(site, wanted, site.axes)
    elif site.is_static and site.draft.chance(0.3):
        site.fixes_batch = True
        scales = ratios(site, dict(enumerate(site.result.lengths)), site.axes)
    elif site.draft.chance(0.3):
        scope = site.faulty.scope
        sizes = as_float(scope, sizes_chain(site, scope, site.axes, wanted))
        shape = site.op("Shape", site.source.name)
        lengths = site.op("Gather", shape, site.constant(np.int64(site.axes)))
        scales = site.op("Div", sizes, as_float(scope, lengths))
    else:
        scales = among_ones(site, lambda axis: ratios(site, wanted, [axis]))
    site.write(scales=scales)


@fault(since=11, is_evident=False)
def scales_from_shapes(site):
    wanted = draw_wanted(site)
    write_scales_from_shapes(site, wanted)
    twin_by_chain(site, wanted)
    site.maybe_show_shape()


@fault(until=10, has_answer=False)
def scales_from_shapes_before_sizes(site):
    """These opsets have no sizes, so no twin can give the wanted lengths."""
    write_scales_from_shapes(site, draw_wanted(site))
    site.twin_is_the_same()
    site.result = site.result.with_dynamic_image()


@fault(static=True, has_answer=False)
def built_for_the_short_length(site):
    require(site.is_static and site.draft.dtype != np.uint8)
    wanted = draw_wanted(site)
    short = {axis: length_by_scale(site.source.lengths[axis], wanted[axis]) for axis in wanted}
    require(short != wanted)
    write_scales_from_shapes(site, wanted)
    site.twin_is_the_same()
    site.resize_to(short)
    if site.draft.chance(0.5):
        site.add_zeros(site.result.lengths)
    else:
        site.fixes_batch, shape = True, site.result.lengths
        site.neighbour = lambda name: site.scope.op("Reshape", name, site.scope.integers(*shape))


@fault(since=10, has_answer=False)
def shorter_side(site):
    side = site.draft.random.randint(3, 16)
    both = ratios(site, dict.fromkeys(site.factors, side), list(site.factors))
    largest = site.op(site.choice("ReduceMax", "ReduceMin"), both)
    site.write(scales=among_ones(site, lambda _: largest))
    site.twin_is_the_same()
    lengths = site.source.lengths
    factor = side / min(lengths[axis] for axis in site.factors)
    longer = {axis: int(lengths[axis] * factor) for axis in site.factors}
    site.result = site.source.with_lengths(longer).with_dynamic_image()


@fault(since=11, static=True, is_evident=False)
def scales_one_short(site):
    require(site.is_static)
    wanted = draw_wanted(site)
    lengths = site.source.lengths
    require(any(length_by_scale(lengths[axis], n) < n for axis, n in wanted.items()))
    site.factors = {a: np.float32(n) / np.float32(lengths[a]) for a, n in wanted.items()}
    site.write(scales=site.constant(site.scales()))
    site.twin_by_sizes()
    site.show_shape("neighbour")


@fault(static=True)
def stale_shape(site):
    require(site.is_static and not site.scope.in_function)
    site.write(**valid_list(site))
    site.faulty.record = list(site.result.lengths)
    site.faulty.record[site.choice(*site.factors)] += site.choice(1, 2, 7)


@fault(static=False)
def reused_names(site):
    require(site.in_main_graph and site.source.name.startswith("x") and not site.is_static)
    site.write(**valid_list(site))
    site.faulty.record = [
        length if axis in site.source.static else f"{site.source.name}_{axis}"
        for axis, length in enumerate(site.result.lengths)
    ]


def write_fed_list(site, default_of):
    """The list is an input of the model, and has a default that differs from what is fed."""
    require(site.in_main_graph)
    by_sizes = site.draft.opset >= 11 and site.is_static and site.draft.chance(0.5)
    key, values = ("sizes", site.sizes()) if by_sizes else ("scales", site.scales())
    site.default = site.draft.parameter(key, lambda: values)
    site.write(**{key: site.default})
    site.faulty.scope.initializers.append(numpy_helper.from_array(default_of(values), site.default))
    site.twin_is_the_same()
    site.result = site.result.with_dynamic_image()


@fault(is_evident=False)
def valid_default(site):
    write_fed_list(site, lambda values: values + np.isin(site.axes, list(site.factors)))


@fault(is_evident=False)
def broken_default(site):
    def broken(values):
        values = values.copy()
        values[: site.choice(1, 2, len(values))] = site.choice(0, -1)
        return values

    write_fed_list(site, broken)


@fault(since=11, has_answer=False)
def sizes_that_start_with_ones(site):
    """These sizes fix a dynamic batch, or shrink the batch and the channels to 1."""
    require(site.source.image_axes[0] == 2 and len(site.axes) == site.draft.rank)
    require(1 in site.source.static)
    channels = site.choice(1, site.source.lengths[1])
    site.attributes = {"mode": "nearest"}
    site.resize_to(dict(enumerate([1, channels, *site.result.lengths[2:]])))
    site.write(sizes=site.constant(np.int64([site.result.lengths[a] for a in site.axes])))
    site.twin_is_the_same()
    site.fixes_batch = True


def halve_and_add_back(site):
    """Makes the node the way up of a U-Net. Returns the skip connection."""
    require(site.draft.dtype == np.float32 and not site.is_static)
    skip, axes = site.source, list(site.factors)
    require(all(skip.lengths[axis] % 2 == 0 for axis in axes))
    bounds = [[0] * len(axes), [10_000] * len(axes), axes, [2] * len(axes)]
    halved = site.scope.op("Slice", skip.name, *(site.scope.integers(*each) for each in bounds))
    site.source, site.result = skip.named(halved), skip
    site.factors = dict.fromkeys(axes, 2)

    def mean(name):
        total = site.scope.op("Add", name, skip.name)
        return site.scope.op("Mul", total, site.scope.constant(np.float32(0.5)))

    site.neighbour = mean
    shape = site.twin.scope.op("Shape", skip.name)
    site.write_twin(sizes=shape)
    return skip


@fault(since=11, static=False, is_evident=False)
def odd_lengths(site):
    halve_and_add_back(site)
    site.write(scales=site.constant(site.scales()))


@fault(since=11, static=False, is_evident=False)
def baked_size(site):
    skip = halve_and_add_back(site)
    wanted = {axis: skip.lengths[axis] for axis in site.factors}
    site.write(sizes=sizes_chain(site, site.faulty.scope, site.axes, wanted))
