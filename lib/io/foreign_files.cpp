#include "lib/io/foreign_files.h"

#include <algorithm>
#include <array>

namespace resize_fix {
namespace {

struct Signature {
  size_t offset;
  std::string_view bytes;
  std::string_view description;
};

constexpr std::string_view kPickle =
    "a Python pickle, such as a PyTorch checkpoint; export it with torch.onnx.export";

constexpr auto kSignatures = std::to_array<Signature>({
    {0, "version https://git-lfs", "a Git LFS pointer; fetch the model with `git lfs pull`"},
    {0, "PK\x03\x04",
     "a zip archive, such as a PyTorch checkpoint; unpack it, or export it with torch.onnx.export"},
    {0, "\x80\x02", kPickle},
    {0, "\x80\x03", kPickle},
    {0, "\x80\x04", kPickle},
    {0, "\x80\x05", kPickle},
    {0, "\x1f\x8b", "a gzip archive; unpack it first"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; convert it with tf2onnx"},
    {0, {"\0\x05\x16\x07", 4}, "a side file in which macOS keeps the attributes of another file"},
    {0, "GGUF", "a GGUF file"},
    {0, "\x93NUMPY", "a NumPy array"},
    {4, "TFL3", "a TensorFlow Lite model; convert it with tf2onnx"},
    {4, "ORTM", "a model in ONNX Runtime's own format; use the .onnx file that it was made from"},
    {8, "{\"", "a safetensors file, which holds weights but no graph"},
    {0, "<!DOCTYPE", "a web page; download the raw file instead"},
    {0, "<!doctype", "a web page; download the raw file instead"},
    {0, "<html", "a web page; download the raw file instead"},
});

}  // namespace

std::optional<std::string_view> describeForeignFile(const InputFile& file) {
  const std::string head = file.read(0, std::min<uint64_t>(file.size(), 256));
  const bool text = std::ranges::all_of(
      head, [](unsigned char byte) { return byte >= ' ' || (byte >= '\t' && byte <= '\r'); });
  for (const Signature& signature : kSignatures) {
    if (text && signature.offset > 0) continue;
    if (head.size() > signature.offset &&
        std::string_view(head).substr(signature.offset).starts_with(signature.bytes))
      return signature.description;
  }
  if (text) return "a text file";
  // Every writer puts ir_version, field 1, first.
  if (head[0] != '\x08') return "a file of some other kind";
  return std::nullopt;
}

}  // namespace resize_fix
