//   mode = "bilinear"  ->  mode = "linear"
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lib/resize/read.h"
#include "lib/support/text.h"
#include "passes/passes.h"

namespace resize_fix {
namespace {

template <typename Enum>
void checkValue(const Site& site, const char* name) {
  const auto written = site.node.attribute<std::string>(name);
  if (!written || parse<Enum>(*written)) return;
  std::string meant = lowercase(*written);
  if (meant == "bilinear" || meant == "trilinear") meant = "linear";
  if (meant == "bicubic") meant = "cubic";

  Flag flag =
      site.flag(Rule::InvalidAttribute, "{} is '{}', which ONNX does not define", name, *written);
  const bool unused =
      std::is_same_v<Enum, Rounding> &&
      site.node.attribute<std::string>(kModeAttribute).value_or("nearest") != "nearest";
  if (parse<Enum>(meant)) {
    if (flag.fix(FixKind::Repair, fmt::format("write '{}'", meant)))
      site.graph.setAttribute(site.node, name, meant);
  } else if (unused) {
    if (flag.fix(FixKind::Repair, "remove it, since only nearest mode reads it"))
      site.graph.removeAttribute(site.node, name);
  } else {
    flag.help(fmt::format("it must be one of {}", fmt::join(spellings(Enum()), ", "))).leave();
  }
}

}  // namespace

void normalizeAttributes(const Site& site) {
  checkValue<Mode>(site, kModeAttribute);
  checkValue<Coordinates>(site, kCoordinatesAttribute);
  checkValue<Rounding>(site, kRoundingAttribute);
  checkValue<Policy>(site, kPolicyAttribute);

  if (const float a = site.node.attribute<float>("cubic_coeff_a").value_or(0); !std::isfinite(a))
    site.flag(Rule::InvalidAttribute, "cubic_coeff_a is {}", a).leave();
  const Facts* data = site.facts(0);
  if (data != nullptr && data->shape && !listedAxes(site.node, data->shape->size())) {
    site.flag(Rule::InvalidAttribute,
              "axes [{}] repeat an axis or lie outside the input's rank of {}",
              fmt::join(site.node.attribute<Integers>("axes").value_or(Integers()), ","),
              data->shape->size())
        .leave();
  }
  constexpr auto kKnown = std::to_array<std::string_view>(
      {kModeAttribute, kCoordinatesAttribute, kRoundingAttribute, kPolicyAttribute, "cubic_coeff_a",
       "exclude_outside", "extrapolation_value", "antialias", "axes", "scales"});
  for (const std::string& name : site.node.attributeNames()) {
    // onnx's checker lets attributes that start with two underscores pass.
    if (std::ranges::count(kKnown, name) == 0 && !name.starts_with("__"))
      site.flag(Rule::InvalidAttribute, "{} has no attribute '{}'", site.node.op(), name).leave();
  }
}

}  // namespace resize_fix
