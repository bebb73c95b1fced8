#pragma once

#include "lib/rule/rule.h"

namespace resize_fix {

// A replacement: one way to make plans. lib/forms has a file for each.
enum class Form : uint8_t {
#define RULE(name)
#define FORM(name) name,
#include "lib/rule/list.h"
};

struct Problem;
struct Variants;

struct FormInfo {
  // Users name a replacement in the same way as a rule.
  Rule rule;
  // Null for a replacement that is only for resamplers: see resampler_forms.h.
  Variants (*propose)(const Problem&) = nullptr;
  bool keepsResize = false;
  // The replacement that is named after this one's main operator. If the user ignores that
  // replacement, the operator is ruled out here too.
  std::optional<Form> madeOf{};
};

namespace forms {
#define RULE(name)
#define FORM(name) extern const FormInfo k##name;
#include "lib/rule/list.h"
}  // namespace forms

// In the order in which they are tried where costs do not decide.
std::vector<Form> allForms();
const FormInfo& infoOf(Form form);

inline Rule ruleOf(Form form) {
  return infoOf(form).rule;
}
inline bool keepsResize(Form form) {
  return infoOf(form).keepsResize;
}

}  // namespace resize_fix
