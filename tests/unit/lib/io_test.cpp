#include <onnx/onnx_pb.h>

#include <random>

#include "lib/io/tensors.h"
#include "lib/io/write_model.h"
#include "lib/support/error.h"
#include "tests/fuzz/exercise.h"
#include "tests/unit/support/fixed.h"
#include "tests/unit/support/scratch.h"

namespace resize_fix::test {
namespace {

using Tensor = onnx::TensorProto;

// Tensors of every size and encoding, in every place that can hold one, among unknown fields.
class RandomModel {
 public:
  explicit RandomModel(unsigned seed) : random_(seed) {
    model.set_ir_version(9);
    model.add_opset_import()->set_version(19);
    fill(*model.mutable_graph(), 2);
    auto& function = *model.add_functions();
    fill(*function.add_node()->add_attribute(), 1);
    fill(*function.add_attribute_proto(), 0);
    fill(*model.add_training_info()->mutable_algorithm(), 0);
    addUnknown(model);
  }

  onnx::ModelProto model;

 private:
  void addUnknown(google::protobuf::Message& message) {
    auto& unknown = *message.GetReflection()->MutableUnknownFields(&message);
    if (random_() % 2 == 0) unknown.AddVarint(1000, random_());
    if (random_() % 4 == 0) unknown.AddGroup(1001)->AddFixed32(1, 7);
    // The number that tickets use.
    if (random_() % 4 == 0)
      unknown.AddLengthDelimited((1 << 29) - 1,
                                 std::string_view(std::string(random_() % 2000, 'u')));
  }

  void fill(Tensor& tensor) {
    const auto count = static_cast<int64_t>(random_() % 2 == 0 ? random_() % 8 : random_() % 3000);
    tensor.add_dims(count);
    tensor.set_name("t" + std::to_string(random_()));
    tensor.set_doc_string("follows the data");
    const auto encoding = random_() % 5;
    tensor.set_data_type(std::array{Tensor::UINT8, Tensor::FLOAT, Tensor::INT64, Tensor::DOUBLE,
                                    Tensor::STRING}[encoding]);
    for (int64_t i = 0; i < count; ++i) {
      const auto value = static_cast<int32_t>(random_());
      if (encoding == 0) tensor.mutable_raw_data()->push_back(static_cast<char>(value));
      if (encoding == 1) tensor.add_float_data(static_cast<float>(value));
      if (encoding == 2) tensor.add_int64_data(value);
      if (encoding == 3) tensor.add_double_data(value);
      if (encoding == 4) tensor.add_string_data(std::to_string(value));
    }
    addUnknown(tensor);
  }

  void fill(onnx::AttributeProto& attribute, int depth) {
    fill(*attribute.mutable_t());
    fill(*attribute.add_tensors());
    fill(*attribute.add_sparse_tensors()->mutable_values());
    if (depth > 0)
      fill(random_() % 2 == 0 ? *attribute.mutable_g() : *attribute.add_graphs(), depth - 1);
    addUnknown(attribute);
  }

  void fill(onnx::GraphProto& graph, int depth) {
    fill(*graph.add_initializer());
    fill(*graph.add_sparse_initializer()->mutable_indices());
    fill(*graph.add_node()->add_attribute(), depth);
    addUnknown(graph);
  }

  std::mt19937 random_;
};

TEST(ReaderAndWriter, AgreeWithPlainProtobuf) {
  for (unsigned seed = 0; seed < 25; ++seed) {
    const Scratch scratch;
    onnx::ModelProto plain = RandomModel(seed).model;
    ModelFile ours(scratch.write("model.onnx", plain.SerializeAsString()));
    EXPECT_LT(ours.proto().ByteSizeLong(), plain.ByteSizeLong() / 2) << "weights were held";

    for (onnx::ModelProto* model : {&plain, &ours.proto()})
      forEachTensor(*model, [](Tensor& tensor, const std::string&) {
        tensor.mutable_name()->append(200, 'n');
      });
    ours.markChanged();
    writeModel(ours, scratch.folder() / "out.onnx");
    EXPECT_TRUE(contentsOf(scratch.folder() / "out.onnx") == plain.SerializeAsString())
        << "seed " << seed;
  }
}

onnx::ModelProto withWeights(int64_t count) {
  onnx::ModelProto model;
  EXPECT_TRUE(model.ParseFromString(parseModel(linearTwice())));
  Tensor& weights = *model.mutable_graph()->add_initializer();
  weights.set_name("weights");
  weights.set_data_type(Tensor::FLOAT);
  weights.add_dims(count);
  for (int64_t i = 0; i < count; ++i) weights.add_float_data(static_cast<float>(i));
  return model;
}

TEST(Writer, MovesWeightsOutOfAModelThatWouldBeTooLarge) {
  const Scratch scratch;
  ModelFile model(scratch.write("model.onnx", withWeights(5000).SerializeAsString()));
  writeModel(model, scratch.folder() / "out.onnx", {.onProgress = {}, .largestModel = 10'000});
  const ModelFile result(scratch.folder() / "out.onnx");
  EXPECT_THAT(result.dataFiles(), ElementsAre(testing::Pair("out.onnx.data", 20'000)));
  EXPECT_EQ(decode(result.withData(result.proto().graph().initializer(1))).values.back(), 4999);
  EXPECT_EQ(result.proto().graph().initializer(0).float_data_size(), 4);
}

void expectUnreadable(const std::string& bytes, const char* cause) {
  const Scratch scratch;
  EXPECT_THAT([&] { const ModelFile model(scratch.write("model.onnx", bytes)); },
              testing::ThrowsMessage<Error>(HasSubstr(cause)));
}

TEST(Reader, RefusesEveryCutOfAFile) {
  onnx::ModelProto model = withWeights(300);
  model.mutable_opset_import()->DeleteSubrange(1, 2);
  const std::string bytes = model.SerializeAsString();
  for (size_t length = 1; length < bytes.size();
       length += length < 200 || length + 20 > bytes.size() ? 1 : 15)
    expectUnreadable(bytes.substr(0, length), "cut short");
}

TEST(Reader, RefusesShapesThatTheDataDoesNotBearOut) {
  for (const int64_t count : {5, 5000}) {
    for (const auto& [length, cause] :
         {std::pair{count + 1, "tensor 'weights': its data disagrees"},
          {-1, "negative dimension"},
          {INT64_MAX, "impossibly large"},
          {int64_t{1} << 40, "disagrees"}}) {
      onnx::ModelProto model = withWeights(count);
      model.mutable_graph()->mutable_initializer(1)->set_dims(0, length);
      expectUnreadable(model.SerializeAsString(), cause);
    }
  }
}

TEST(Reader, RefusesALengthPastTheEndAndEndlessNesting) {
  expectUnreadable("\x08\x09\x3a\xff\xff\xff\xff\xff\xff\xff\xff\x7f", "runs past its end");
  onnx::ModelProto model = withWeights(1);
  onnx::GraphProto* graph = model.mutable_graph();
  for (int depth = 0; depth < 300; ++depth) graph = graph->add_node()->add_attribute()->mutable_g();
  expectUnreadable(model.SerializeAsString(), "nested more than 64 deep");
}

TEST(Reader, SurvivesDamagedBytes) {
  const Scratch scratch;
  std::mt19937 random(1);
  const std::string bytes = withWeights(3).SerializeAsString();
  for (unsigned run = 0; run < 600; ++run) {
    std::string damaged = bytes;
    damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_NO_THROW(exercise(damaged, run, scratch.folder())) << "run " << run;
  }
}

}  // namespace
}  // namespace resize_fix::test
