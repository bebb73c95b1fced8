#pragma once

#include "lib/rule/rule.h"

namespace resize_fix {

// A way to make plans: lib/forms has a file for each.
enum class Form : uint8_t {
#define RULE(name)
#define FORM(name) name,
#include "lib/rule/list.h"
};

struct Problem;
struct Variants;

struct FormInfo {
  // Users name a form as they name a rule.
  Rule rule;
  // Null for a form that replaces no Resize: see resampler_forms.h.
  Variants (*propose)(const Problem&) = nullptr;
  bool keepsResize = false;
  // The form that is named after this one's main operator. Ignoring that one rules out the
  // operator.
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
