#pragma once

#include <filesystem>

#include "lib/graph/constant.h"

namespace resize_fix {

struct NamedTensor {
  // Empty for a .npy file, which stores no name.
  std::string name;
  Constant tensor;
};

// Reads NumPy's .npy, or a TensorProto. Throws Error, naming the file.
NamedTensor readTensorFile(const std::filesystem::path& path);

// Like readTensorFile, but also reads all the arrays of an .npz file.
std::vector<NamedTensor> readTensorsFile(const std::filesystem::path& path);

// These convert from and to the contents of a .npy file. Each throws Error.
Constant fromNumpy(const std::string& bytes);
std::string toNumpy(const Constant& tensor);
bool existsInNumpy(ElementType type);

}  // namespace resize_fix
