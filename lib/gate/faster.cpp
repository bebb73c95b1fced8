#include "lib/gate/faster.h"

#include "lib/graph/walk.h"

namespace resize_fix {
namespace {

// Whether a convolution reads the node's output, with only a few small operators between.
bool isBeforeConv(const Node& node) {
  constexpr size_t kMostValues = 16;
  bool isFound = false;
  const auto enters = [&](const Use& use) {
    isFound |= use.node->is({"Conv", "ConvTranspose"});
    return !isFound && !use.node->is({"Shape", "Reshape", "Flatten", "Transpose"});
  };
  downstreamOf({node.output()}, enters, kMostValues);
  return isFound;
}

}  // namespace

std::optional<Resize> readCorrect(const Site& site) {
  const auto resize =
      site.choice() != nullptr || site.hasOpenFault() ? std::nullopt : site.readRunnable();
  return resize && site.record() == nullptr && !site.targets().judge(*resize) ? resize
                                                                              : std::nullopt;
}

std::optional<Search::Faster> findFaster(const Site& site, const Resize& resize) {
  // The timings are for unquantized float32, and runtimes fold a constant when they load the model.
  if (resize.type != ElementType::Float || resize.quantized || resize.readsConstant)
    return std::nullopt;
  return Search(site, resize).findFaster(isBeforeConv(site.node));
}

bool tiesAgainstWish(const Site& site, const Search::Faster& faster) {
  return faster.rewrite.fix().tie != Tie::None && site.options().sizes == SizesOption::Never;
}

std::string gainOf(const Search::Faster& faster) {
  return fmt::format("other operators would be about {:.1f} times as fast", 1 / faster.time.ratio);
}

}  // namespace resize_fix
