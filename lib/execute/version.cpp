#include "lib/execute/version.h"

#include "lib/gate/search.h"

namespace resize_fix {

Version::Version(Subject& original, const Request& options, const Pipeline& pipeline)
    : file(original.file()), report(pipeline(file, options)), subject(file) {
  for (NodePair& pair : pairNodes(original, subject, report))
    pairs.emplace(pair.bounds.resized, std::move(pair));
  for (const LoggedEdit& edit : report.edits) {
    if (edit.fix.isChosen) followed.insert(edit.address);
  }
  for (const Finding& finding : report.findings) {
    if (finding.isFault() && !finding.applied && finding.node &&
        finding.rule != Rule::OpsetConversion)
      faulty.insert(finding.node->key());
  }
}

void forEachChoice(const Request& options, bool likely,
                   const std::function<bool(const Choice&, const std::string&)>& visit) {
  if (likely) visit({std::nullopt, !options.tidies}, "another spelling");
  forEachAlternative(likely, [&](const Alternative& plan) {
    return visit({std::nullopt, options.tidies, plan}, nameOf(plan));
  });
  if (!likely && options.mayLeaveNodes)
    visit({.verdict = std::nullopt, .tidies = false, .leavesNode = true}, "it was");
}

}  // namespace resize_fix
