#include "lib/forms/form.h"

#include <array>

namespace resize_fix {

std::vector<Form> allForms() {
  return {
#define RULE(name)
#define FORM(name) Form::name,
#include "lib/rule/list.h"
  };
}

const FormInfo& infoOf(Form form) {
  static constexpr std::array kForms{
#define RULE(name)
#define FORM(name) &forms::k##name,
#include "lib/rule/list.h"
  };
  return *kForms.at(static_cast<size_t>(form));
}

}  // namespace resize_fix
