#pragma once

#include "lib/graph/graph.h"

namespace resize_fix {

using Assumptions = std::vector<std::pair<const Value*, Facts>>;

// While a WhatIf exists, some values are assumed to have other Facts, and the graph infers what
// follows from them. It edits nothing, and its destructor restores all Facts.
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

// The assumption that no caller overrides these initializers.
Assumptions defaultsOf(const Graph& graph, const Values& initializers);

// Whether any of the values is computed from `source`.
bool dependsOn(const Graph& graph, const Values& values, const Value& source);

}  // namespace resize_fix
