#pragma once

#include "lib/graph/graph.h"

namespace resize_fix {

using Assumptions = std::vector<std::pair<const Value*, Facts>>;

// While it lives, some values are taken to have other facts, and the graph infers what would
// follow from those. It edits nothing, and afterwards all facts are as they were before.
class WhatIf {
 public:
  explicit WhatIf(Assumptions assumptions);
  WhatIf(const WhatIf&) = delete;
  WhatIf& operator=(const WhatIf&) = delete;
  ~WhatIf();

 private:
  [[nodiscard]] Values values() const;

  Assumptions assumptions_;
  // What an enclosing WhatIf assumes for each of the values.
  std::vector<const Facts*> outer_;
  Forgotten forgotten_;
};

// That no caller overrides these initializers.
Assumptions defaultsOf(const Graph& graph, const Values& initializers);

// Whether any of the values is computed from `source`.
bool dependsOn(const Graph& graph, const Values& values, const Value& source);

}  // namespace resize_fix
