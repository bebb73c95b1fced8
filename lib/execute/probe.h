#pragma once

#include "lib/execute/device.h"

// Small models that show what a device is like, whatever the user's model is.
namespace resize_fix {

// A model with one Relu, which has Q/DQ around it if a type is given.
Trial reluTrial(std::optional<ElementType> quantized);

// Runs a model with one Relu, and sets the device's precision. Throws DeviceError if that fails.
// With `quantized`, a quantized model is tried first, for a device that has no floats.
void probe(Device& device, const VerifyOptions& limits, std::optional<ElementType> quantized);

// Lowers the device's precision if a Conv shows larger rounding errors, since many backends round
// only in Conv. Returns whether the precision was lowered. Only the first call runs anything.
bool probeConvolution(Device& device);

// Sets Device::takesSeveralOutputs. An older runner may assume that a model has only one output.
void probeOutputs(Device& device);

}  // namespace resize_fix
