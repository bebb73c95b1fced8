#include "lib/rule/rule.h"

namespace resize_fix {

std::span<const RuleInfo> allRules() {
  using enum Severity;
  // clang-format off
  static const std::vector<RuleInfo> kRules = {
{Rule::UnsortedNodes, "RF101", "unsorted-nodes", Note, "A node stands before the node that makes its input", R"(
Float16 converters append their Cast nodes at the end of the graph. ONNX Runtime sorts them when it
loads the model; onnx's checker and most other backends do not. The fix moves only the late nodes.)",
 {"Nodes in a graph must be topologically sorted"}},

{Rule::Placeholder, "RF102", "placeholder", Error, "An unused input is not spelled as its opset asks", R"(
In opsets 11 and 12 an unused `roi` or `scales` must be an empty tensor; from opset 13 it is an empty
name. An empty tensor behind a Cast or Identity looks to a runtime like a second size input, and
`sizes` may never be an empty tensor. A spelling that runtimes accept as it is gets only a note.)",
 {"input ... is marked single but has an empty string in the graph",
  "Either `sizes` or `scales` must be provided, but not both of them"}},

{Rule::ParameterType, "RF103", "parameter-type", Error, "Scales are not float32, or sizes are not int64", R"(
Float16 converters retype `scales` along with the data. The fix takes the float32 from before a Cast
where the file still has it. Otherwise it widens the value; if float16 has rounded it so far that the
length would miss a recorded or neighbouring shape, it takes the simplest value that rounds alike.)",
 {"Type Error: Type 'tensor(float16)' of input parameter (...) of operator (Resize)",
  "Type Error: Type 'tensor(float16)' of input parameter (...) of operator (Upsample)",
  "Type Error: Type 'tensor(double)' of input parameter (...) of operator (Resize)",
  "Type Error: Type 'tensor(int32)' of input parameter (...) of operator (Resize)"}},

{Rule::SwappedParameters, "RF104", "swapped-parameters", Error, "Scales or sizes sit in another input's place", R"(
Resize takes `(X, roi, scales, sizes)`, and hand-built graphs miscount. The list is moved where a shape,
or its own batch and channel entries, show what it is. Where it could be either, the fix is unsafe.
So is moving the scales of `Resize(X, scales)` in opset 11 and later, unless opset 10's sampling and
the newer default agree.)",
 {"Type Error: Type 'tensor(float)' of input parameter (...) of operator (Resize)",
  "Type Error: Type 'tensor(int64)' of input parameter (...) of operator (Resize)"}},

{Rule::ScalesAndSizes, "RF105", "scales-and-sizes", Error, "Both scales and sizes are given", R"(
Only one is allowed. If both compute the same, or a shape confirms just one, the other is dropped.
Otherwise keeping `sizes`, as most backends would, is an unsafe fix.)",
 {"Only one of scales or sizes must be provided as input.",
  "Either `sizes` or `scales` must be provided, but not both of them"}},

{Rule::WrongOperator, "RF106", "wrong-operator", Error, "The opset has no such operator, or none with these inputs", R"(
Upsample ended with opset 9 and Resize began with opset 10; Upsample's scales became an input in opset
9. The node is rewritten with the sampling that ONNX Runtime gives the old operator: `asymmetric`,
rounding down when enlarging and up when shrinking.)",
 {"Op registered for Upsample is deprecated in domain_version of",
  "No Op registered for Resize with domain_version of"}},

{Rule::ShrinkingUpsample, "RF107", "shrinking-upsample", Error, "An Upsample has a scale below 1", R"(
Upsample can only enlarge. The model is raised to opset 10, whose Resize can shrink.)",
 {"Scale value should be greater than or equal to 1."}},

{Rule::UnavailableAttribute, "RF108", "unavailable-attribute", Error, "An attribute or its value does not exist in this opset", R"(
`tf_half_pixel_for_nn` was removed in opset 13, `antialias` and `keep_aspect_ratio_policy` came in 18,
and `half_pixel_symmetric` in 19. Version converters relabel a model without looking. The fix is another
spelling with the same sampling table or, where there is none, other operators.)",
 {"Unrecognized attribute: ... for operator Resize"}},

{Rule::PartialAxes, "RF109", "partial-axes", Note, "The node lists its axes", R"(
Few backends read `axes`, so the scales, sizes and roi are written out for every axis. This is a fault
between two Transposes, because ONNX Runtime's optimizer moves the first past the Resize and ignores
`axes` when it does. A node with a `keep_aspect_ratio_policy` keeps its axes unless plain scales or
sizes give the same table.)",
 {"Number of elements in scales should be equal to rank of the data when axes is not provided."}},

{Rule::ConstantNode, "RF110", "constant-node", Note, "A Constant node feeds the Resize", R"(
The value becomes an initializer. ONNX Runtime's QNN quantizer configuration quantizes the output of
every Constant node, scales included, and leaves initializers alone. So running the tool before the
quantizer prevents `quantized-scales`.)"},

{Rule::InvalidAttribute, "RF111", "invalid-attribute", Error, "An attribute has a value that ONNX does not define", R"(
`bilinear`, `trilinear` and `bicubic`, and names in another letter case, are repaired. Other modes, and
`axes` that repeat or lie beyond the rank, are only reported.)",
 {"mode attribute is ... It can only be nearest(default) or linear or cubic.",
  "coordinate_transform_mode:[...] is not supported!", "StringToNearestMode",
  "Unknown value for `keep_aspect_ratio_policy`", "Op (Resize) [ShapeInferenceError] Unexpected axis value"}},

{Rule::RepeatedNode, "RF112", "repeated-node", Error, "A node is written twice, or two nodes have one name", R"(
Float16 converters add one Cast for each Resize that shares a list, all with the same name and output. Of
nodes that are alike in every field, the first is kept. A Cast that only shares its name gets a new one.)",
 {"two nodes with same node name", "Duplicate definition of name"}},

{Rule::MixedTypes, "RF113", "mixed-types", Error, "Types disagree in the chain that feeds a Resize, or just after it", R"(
Hand-built chains join int32 lengths to an int64 Shape, or take the Floor of an integer. Float16 converters
leave out a Cast on one side of a Resize, and record types that the graph does not compute. Lengths are cast
to the wider type, a Floor of whole numbers is dropped, data is cast to the type of what it is combined
with, and records are corrected.)",
 {"Type parameter (T) of Optype (Concat) bound to different types",
  "Type 'tensor(int64)' of input parameter (...) of operator (Floor)",
  "of output arg (...) of node (...) does not match expected type"}},

{Rule::NarrowLengths, "RF114", "narrow-lengths", Warning, "Scales or sizes are computed in float16", R"(
Float16 holds no odd length above 2,048, and 13 x (25/13) comes out as 24. The chain is computed in float32
again. A constant that float16 has rounded gets the value that a shape shows, or else a plain fraction that rounds to
it, such as 0.7 for 0.7002.)",
 {"Attempting to broadcast an axis by a dimension other than 1"}},

{Rule::StrayCast, "RF115", "stray-cast", Error, "A Cast is in the main graph, and its input in a subgraph", R"(
ONNX Runtime's float16 converter puts all of its Casts into the main graph, also those for a Resize inside an
If or a Loop. Each is moved to the subgraph that has its input.)",
 {"is not a graph input, initializer, or output of a previous node"}},

{Rule::QuantizedScales, "RF201", "quantized-scales", Error, "Scales, sizes or roi pass through quantization", R"(
After QuantizeLinear and DequantizeLinear a scale of 1 is 0.996 or 1.00002. Linear mode then refuses to
run; nearest mode runs and drops a channel or a row. Folding the pair would keep the damage, so the fix
takes the floats from before it, and leaves the pair to its other consumers. Quantized operators in the chain,
such as QLinearConcat, are computed in floating point again.

Where only integers are stored, each scale becomes the only multiple of 1/4 within half a step, or the
simplest value that gives a recorded or neighbouring shape. Anything else is an unsafe fix.)",
 {"'Linear' mode only supports:", "Input channels C is not equal to kernel channels * group."}},

{Rule::ComputedParameter, "RF202", "computed-parameter", Note, "A chain of operators computes scales or sizes that are known", R"(
Exporters compute sizes with Shape, Slice and Concat even in a static model, and other tools then fold
those wrongly or quantize them. Where shapes are static the chain becomes a constant. Where each size is
the input's length times a fixed factor, it becomes constant scales. Nothing else is folded.)"},

{Rule::OverridableParameter, "RF203", "overridable-parameter", Note, "An initializer that is also an input had to be fixed", R"(
From IR version 4 such an initializer is only a default, so it counts as a run-time value. It is fixed,
and taken off the inputs, only where the target needs a constant, or the default itself cannot run or is float16.)"},

{Rule::MissingInput, "RF301", "missing-input", Error, "The node lacks data, scales and sizes, or the roi of a crop", R"(
Missing scales and sizes are restored where a recorded or neighbouring shape gives every length.)",
 {"Either scales or sizes MUST be provided as input.",
  "Either `sizes` or `scales` must be provided, but not both of them"}},

{Rule::WrongLength, "RF302", "wrong-length", Error, "Scales, sizes or roi have the wrong number of values", R"(
They need one value an axis, or one for each of `axes`. A list of another length is repaired only where
a shape confirms which axes it means. Otherwise taking it for the last axes is an unsafe fix.)",
 {"Number of elements of input ... must be same as rank of input 'X'", "size of roi array should be 2 * N"}},

{Rule::InvalidSize, "RF303", "invalid-size", Error, "A size is zero, negative or too large", R"(
Constant folders write 0 or -1 for a dimension that they do not know; the cleanup of qonnx 0.3.0 does.
On the batch or channel axis the repair is the input's own length. Elsewhere a recorded or neighbouring
shape must show the length.)",
 {"Scale value should be greater than 0."}},

{Rule::InvalidScale, "RF304", "invalid-scale", Error, "A scale is zero, negative, not finite, or gives no usable length", R"(
It is repaired as an invalid size is: 0 or -1 on the batch or channel axis becomes 1, and elsewhere a
shape must show the length.)",
 {"Scale value should be greater than 0."}},

{Rule::DamagedScale, "RF305", "damaged-scale", Error, "The scale of the batch or channel axis is almost 1", R"(
This is what is left when an optimizer folds quantized scales. If each scale lies within half an 8-bit
step of a multiple of 1/4, or a shape confirms it, the scales are restored. Axis 0 counts as a batch only
if another axis is resized, and its length is 1 or a recorded or neighbouring shape keeps it.)",
 {"'Linear' mode only supports:"}},

{Rule::OutputMismatch, "RF306", "output-mismatch", Error, "The output does not fit the tensor that it is combined with", R"(
706 x (224/706) is 223 in float32, and the Add that follows wants 224. Where the product is less than 1
away from the wanted length, or the recorded shape agrees with the neighbour, the node gets that length.
A larger gap could as well mean a missing Pad or Slice, so closing it is an unsafe fix.)",
 {"[ShapeInferenceError] Incompatible dimensions", "Non concat axis dimensions must match"}},

{Rule::BakedBatch, "RF307", "baked-batch", Warning, "Sizes fix a batch or channel length that is dynamic", R"(
The tracer wrote its example's batch size into `sizes`. Given any other batch, the node resamples along
the batch: items are dropped or repeated without an error. The unsafe fix keeps the input's length.
Axis 0 counts as a batch only if its size is 1 while another axis is resized, or a recorded or
neighbouring shape keeps its length: it may as well be the height of an HWC image.)"},

{Rule::BakedSize, "RF308", "baked-size", Warning, "Sizes fix a length that a dynamic neighbour contradicts", R"(
The output is added or joined to a tensor whose length follows the model's input, so the model runs at
one size only. The unsafe fix takes the length from that tensor. Any other fixed size is ordinary
preprocessing, and is not reported.)",
 {"Attempting to broadcast an axis by a dimension other than 1."}},

{Rule::StaleShape, "RF309", "stale-shape", Warning, "A recorded shape contradicts what the graph computes", R"(
A record never changes a node that runs: the record is corrected. Shapes further downstream are brought
up to date under a note.)",
 {"Inferred shape and existing shape differ in dimension"}},

{Rule::Ambiguous, "RF310", "ambiguous", Note, "Implementations disagree about what the node computes", R"(
The tool takes the specification's formula in exact arithmetic, the output length from a float32
product, and ONNX Runtime's reading of `align_corners`, Upsample and Resize-10. Where shapes are static
and sizes settle the question without moving a value, the node gets sizes. Name a `--target` to have the
rest rewritten, or `--opset 11` to have an old node's sampling written out.)"},

{Rule::UnusualAxes, "RF311", "unusual-axes", Note, "The node interpolates along axes that few backends can", R"(
ONNX allows linear and cubic on any axes, so the node is valid. ONNX Runtime refuses it, and
`--target ort-cpu` rewrites it.)",
 {"'Linear' mode only supports:", "'Cubic' mode only supports:"}},

{Rule::CropLength, "RF312", "crop-length", Warning, "A crop by scales was meant to have the specification's length", R"(
The specification multiplies the output length of `tf_crop_and_resize` by the extent of the roi, and the
runtimes do not. Here a recorded or neighbouring shape follows the specification. The unsafe fix writes
that length as `sizes`; without it, neither length is written into the model.)"},

{Rule::ScalesFromShapes, "RF313", "scales-from-shapes", Warning, "Scales are a wanted size over the input's shape", R"(
In float32, 11 x (13/11) is just under 13, so at some lengths the output comes out one short. The node gets
the wanted sizes themselves, and the model opset 11 if it is older. Nearest in opset 10 rounds up where it
shrinks and down where it enlarges, so where it could do either, it becomes two nodes.)",
 {"Attempting to broadcast an axis by a dimension other than 1"}},

{Rule::OddLengths, "RF314", "odd-lengths", Note, "The output fits its skip connection only at some lengths", R"(
Twice a halved length misses the length itself where that is odd, as in most YOLO exports. The note says
which lengths work. The unsafe fix resizes to the skip connection's lengths, which changes nothing where
the model ran. It is offered only where the targets can run the result. tract refuses such a model at every
length, so there this is an error, and the fix a repair.)"},

{Rule::ReusedName, "RF315", "reused-name", Error, "A dimension's name is reused for another length after a Resize", R"(
ONNX Runtime takes tensors whose recorded shapes have the same names for equally large, and gives one the
other's memory. The wrong names are removed. Where only the model's outputs have them, nothing fails, so
that is a note and they stay.)",
 {"Shape mismatch attempting to re-use buffer"}},

{Rule::LeadingOnes, "RF316", "leading-ones", Warning, "Sizes start with 1, 1 as scales do", R"(
Sizes are lengths, so these shrink the batch and the channels to 1. The fix keeps the input's lengths there, and is
unsafe. This is a fault where a recorded or neighbouring shape keeps them too, and otherwise a note.)",
 {"'Linear' mode only supports:"}},

{Rule::UnlikeFramework, "RF317", "unlike-framework", Warning, "The exporter wrote something else than its framework computed", R"(
The file is valid, and its meaning stands: this is a note, unless `--like pytorch` or `--like tensorflow` asks
for what the model was trained with. The node then gets that sampling, in a newer opset if it needs one, or
as other operators where no Resize can say it. "My ONNX model differs from PyTorch" in the manual lists the
differences.)",
 {"Not equal to tolerance", "Tensor-likes are not close!"}},

{Rule::UnexpectedOutput, "RF318", "unexpected-output", Warning, "Another reading of the node gives the expected output", R"(
With `--expect`, the model gave other outputs than yours, and gives yours once this node samples in another
way. One sample is evidence and no proof, so the fix is unsafe.)"},

{Rule::ScalesToSizes, "RF401", "scales-to-sizes", Note, "Scales can be written as sizes", R"(
Sizes mean the same to every backend. They replace scales only where the sampling tables are equal: with
7 x 1.5, sizes would move linear values by up to 0.23 of their range, so that node stays. Sizes tie a
model to its declared input shape; pass `--sizes never` if you feed it others.)"},

{Rule::DroppedQdq, "RF402", "dropped-qdq", Warning, "ONNX Runtime would interpolate in 8 bits", R"(
Up to at least 1.26, ONNX Runtime's optimizer drops a DequantizeLinear and QuantizeLinear with equal
parameters around any Resize. Linear mode then truncates, and gives 0,0,0,1 for 0,0,1,1; cubic fails.
`--qdq exact` puts `Max(x, x)` before the Resize, which breaks the pattern and changes no value. An NPU
needs the pattern: name its `--target`, or pass `--qdq keep`.)",
 {"Tensor type mismatch"}},

{Rule::NeedlessBarrier, "RF403", "needless-barrier", Note, "A barrier from `dropped-qdq` is not wanted here", R"(
With `--qdq keep`, the default for most targets, the `Max(x, x)` is removed again, so that the backend
sees a quantized Resize.)"},

{Rule::FloatResize, "RF404", "float-resize", Note, "The Q/DQ pairs around an interpolating Resize were deleted on request", R"(
`--qdq float` runs the node at full precision, which moves its outputs by a step or so. Quantizers fold a
Relu or Clip into a pair whose range starts at 0; such a pair leaves a Clip behind.)"},

{Rule::TargetRefuses, "RF501", "target-refuses", Error, "The target refuses the node", R"(
The node is rewritten to a form that the target accepts and whose sampling table is equal: one that keeps
a Resize, or else the fastest. Rules RF601 and up are those forms. With `--unsafe-fixes`, a node that has no exact form gets the nearest
spelling, with its largest error stated, if that is less than leaving the node to the backend would give.)",
 {"QNN.backendValidateOpConfig() failed", "'Linear' mode only supports:", "'Cubic' mode only supports:",
  "Could not find an implementation for Resize", "Found unspecified tensor shapes"}},

{Rule::TargetFallsBack, "RF502", "target-falls-back", Warning, "The target leaves the node to the CPU", R"(
The result is right, but the graph is cut in two and its tensors cross to the CPU and back. The node is
rewritten as for `target-refuses` wherever all that replaces it stays on the device; otherwise it stays, and
so does the fault. XNNPACK is itself the CPU, so there the node stays with a note, unless another spelling
keeps it on XNNPACK or other operators take under half its time.)",
 {"This session contains graph nodes that are assigned to the default CPU EP",
  "Some nodes were not assigned to the preferred execution providers",
  "OpType:Resize with domain:com.ms.internal.nhwc was inserted ... but was not selected by that EP",
  "OpType:Upsample with domain:com.ms.internal.nhwc was inserted ... but was not selected by that EP"}},

{Rule::TargetMiscomputes, "RF503", "target-miscomputes", Warning, "The target runs the node and gets other values", R"(
The backend ignores an attribute, samples with output over input length in place of the scale, or rounds
a tie the other way. The finding shows the first outputs that differ. The node is rewritten as for
`target-refuses`.)"},

{Rule::TargetAdvice, "RF504", "target-advice", Note, "Such a node may give trouble on the target", R"(
Either the cause lies outside the model, or only an unusual input would show it, so nothing is changed.
The note says what to do.)",
 {"80070057 The parameter is incorrect."}},

{Rule::OpsetConversion, "RF505", "opset-conversion", Error, "The model changes opset, or cannot", R"(
`--opset` keeps each Resize's sampling table, which onnx's converter does not: from 10 to 11 it turns
`asymmetric` into `half_pixel`. Another operator is converted only where that is known to keep its
meaning, and the result fits the new opset's schema. Any that is not is named, and the model keeps its
opset. A target that misreads Upsample or Resize-10 has the model raised to opset 11 in the same way.)"},

{Rule::PinnedInput, "RF506", "pinned-input", Note, "An input was given a shape or a value on request", R"(
`--input-shape` sets some or all of an input's lengths, and the recorded shapes that follow from them.
`--input-value` turns a small input into a constant, so the model no longer takes it.)"},

{Rule::TooLarge, "RF507", "too-large", Error, "The node's sampling table is past the limit", R"(
An axis may have 4,194,304 weights, and a model's large tables twice that together. The node is left as
it is. That is a note for `generic`, which only forgoes tidying it.)"},

{Rule::NewerVersion, "RF508", "newer-version", Note, "The IR version or opset is newer than this release knows", R"(
The model is read with the newest operator definitions that this release has, and is written with its own
IR version and opset. Resize is unchanged from opset 19 to 29. `--opset` stops at any operator whose newer
meaning is not known.)"},

{Rule::RecordedShape, "RF509", "recorded-shape", Note, "The node's shape is known only from a record", R"(
The tool cannot work out what a custom operator gives. If the model's inputs are static, it takes the
recorded shape of that operator's output, and each finding that rests on it says so. A node that the
target takes as it stands is not tidied on a record. After `--input-shape`, a record that the pinned lengths do not
bear out is taken for the exporter's example, and cleared.)"},

{Rule::UnreadInput, "RF510", "unread-input", Note, "An input that only gave a Resize its sizes was removed", R"(
Once the sizes are constants, nothing reads it. OpenCV 4 and ncnn fail on such a model, so for those
targets it no longer takes that input. For all others it stays.)",
 {"inputs.size() == requiredOutputs in function 'getMemoryShapes'"}},

{Rule::AbsentData, "RF511", "absent-data", Note, "A file of external data is not there", R"(
`--check` needs no weights, so it goes on. It stops with an error only if a Resize needs a value from that
file. Writing or verifying the model always needs it.)"},

{Rule::SlowResize, "RF512", "slow-resize", Note, "The node is right, but other operators are much faster", R"(
`--faster` replaces it where an exact plan takes under half its time on every target, and saves at least
0.1 ms. Both are estimates, from rates measured on one thread of one machine; time the result on yours.
It applies to data that the backend resizes in float32, on the targets that were timed.)"},

{Rule::Respell, "RF601", "respell", Note, "Form: one Resize with other attributes, scales for sizes, or sizes for scales", R"(
It costs nothing, and is always tried first.)"},

{Rule::WrapResize, "RF602", "wrap-resize", Note, "Form: a Resize with a Transpose, Reshape, Cast, Pad or Slice around it", R"(
Transpose and Reshape bring the resized axes last at rank 4. Cast lends a type that the backend has. Pad
and Slice make length x scale whole, for backends that sample with output over input length. A
Reshape that changes nothing, on dynamic lengths, keeps ONNX Runtime's optimizer from moving a Transpose past the node.)"},

{Rule::SplitAxes, "RF603", "split-axes", Note, "Form: one Resize an axis", R"(
Each axis gets a spelling of its own, at rank 4 if the backend needs that.)"},

{Rule::Slice, "RF604", "slice", Note, "Form: Slice, where inputs are picked at a fixed step", R"(
Works on dynamic lengths for factors of 1/k, down to 1/16.)"},

{Rule::DepthToSpace, "RF605", "depth-to-space", Note, "Form: Concat and DepthToSpace, where each pixel is repeated", R"(
For rank 4 and one whole factor on both image axes. It has no weights and no shape arithmetic, and works
on dynamic shapes.)"},

{Rule::ConvTranspose, "RF606", "conv-transpose", Note, "Form: ConvTranspose or Conv, where the table repeats", R"(
It is depthwise, and needs a known channel count. Lengths may be dynamic, for scales of k, 1/k or a fraction
such as 3/2, up to 8 over 16. It takes
no nearest node whose kernel would hold a 0, since that turns an infinity beside a pick into NaN.)"},

{Rule::Gather, "RF607", "gather", Note, "Form: one Gather an axis, where inputs are only picked", R"(
Exact for every type. The resized axes must be static.)"},

{Rule::WeightedGather, "RF608", "weighted-gather", Note, "Form: Gather, Mul and Add for each tap", R"(
Its size grows only with the output length, so it suits axes of any length. The resized axes must be
static. Integer data is interpolated in floating point and rounded to the nearest, as onnx's reference
does; ONNX Runtime's own Resize truncates.)"},

{Rule::MatMul, "RF609", "matmul", Note, "Form: MatMul, with the table as a matrix", R"(
One matrix serves a static axis of at most 512 inputs. On a backend that was timed, an axis may instead be
cut into up to 64 bands, or gathered. On dynamic axes it is the last resort: the graph computes the matrix.
An infinity or NaN in the data spreads along its row or column, and the finding says so.)"},

{Rule::ComputedGather, "RF610", "computed-gather", Note, "Form: Gather with indices and weights that the graph computes", R"(
For any node with dynamic lengths, or with scales, sizes or a roi that the run decides. Its work grows with
the output and the taps. It needs opset 9, and a backend that runs shape arithmetic.)"},

{Rule::SliceConcat, "RF611", "slice-concat", Note, "Form: Slice and Concat, where inputs are only picked", R"(
For backends without Gather. Each run of adjacent inputs is one Slice, so an axis may have at most 1,024
runs. The resized axes must be static.)"},

{Rule::Fold, "RF612", "fold", Note, "Form: the output itself, where the data is a constant", R"(
It is tried right after `respell`, on finite data that the file stores, also behind a Reshape, Transpose,
Slice, DequantizeLinear or the like. Neither the data nor the output may have more than 4,194,304 elements.)"},
  };
  // clang-format on
  return kRules;
}

}  // namespace resize_fix
