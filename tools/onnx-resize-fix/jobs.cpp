#include "tools/onnx-resize-fix/jobs.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "lib/os/paths.h"
#include "lib/os/platform.h"
#include "lib/support/error.h"

namespace {

using namespace resize_fix;
namespace fs = std::filesystem;

class Planner {
 public:
  explicit Planner(const Arguments& arguments) : arguments_(arguments) {}

  std::vector<Task> plan() && {
    for (const std::string& input : arguments_.inputs) {
      std::error_code ignored;
      if (input == "-" || !fs::is_directory(input, ignored)) {
        add(input, fs::path(input).filename());
        continue;
      }
      const size_t before = tasks_.size();
      search(input, {});
      if (tasks_.size() == before) tasks_.push_back({{input}, "the folder holds no .onnx file"});
    }
    return std::move(tasks_);
  }

 private:
  void add(const std::string& input, const fs::path& relative) {
    Job job{input};
    if (arguments_.inPlace) job = {.input = input, .output = input, .writesOnlyChanges = true};
    if (!arguments_.outputFolder.empty())
      job = {.input = input,
             .output = (arguments_.outputFolder / relative).string(),
             .createsFolders = true};
    tasks_.push_back({std::move(job)});
  }

  // Links to files are followed, as a Hugging Face cache needs. Links to folders are not, because
  // they could form a cycle.
  void search(const fs::path& folder, const fs::path& relative) {
    std::error_code failure;
    std::vector<std::pair<std::string, bool>> entries;
    for (fs::directory_iterator entry(folder, failure), end; !failure && entry != end;
         entry.increment(failure)) {
      std::error_code ignored;
      const bool isFolder = entry->is_directory(ignored);
      if (isFolder ? !platform::isLink(*entry) &&
                         !fs::equivalent(*entry, arguments_.outputFolder, ignored)
                   : isNamedAsModel(*entry) && !entry->is_other(ignored) && !isMacSideFile(*entry))
        entries.emplace_back(entry->path().filename().string(), isFolder);
    }
    if (failure)
      tasks_.push_back({{folder.string()}, "cannot read the folder: " + failure.message()});
    std::ranges::sort(entries);
    for (const auto& [name, isFolder] : entries)
      isFolder ? search(folder / name, relative / name)
               : add((folder / name).string(), relative / name);
  }

  const Arguments& arguments_;
  std::vector<Task> tasks_;
};

// Gives the same result for all paths to one directory entry.
std::string entryOf(const fs::path& path) {
  return platform::foldCase(realEntryOf(path).string());
}

// Drops a model that is named twice for the same output.
void refuseClashes(std::vector<Task>& tasks, bool inPlace) {
  std::unordered_map<std::string, const Job*> writers;
  std::vector<bool> repeated;
  for (const auto& [job, error, settings] : tasks) {
    const auto [writer, isNew] =
        writers.try_emplace(entryOf(job.output.empty() ? job.input : job.output), &job);
    if (!isNew && entryOf(writer->second->input) != entryOf(job.input))
      throw Error("{} and {} would both be written to {}; nothing was written",
                  writer->second->input, job.input, job.output);
    repeated.push_back(!isNew);
  }
  for (const auto& [job, error, settings] : tasks) {
    if (inPlace || job.output.empty()) continue;
    if (writers.contains(entryOf(job.input)) ||
        writers.contains(platform::foldCase(realPathOf(job.input).string())))
      throw Error(
          "--output-dir would overwrite the input {}; choose another folder, or use --in-place",
          job.input);
  }
  std::erase_if(
      tasks, [&](const Task& task) { return repeated[static_cast<size_t>(&task - tasks.data())]; });
}

// If the path is a link, a baseline is written to the link's target, but a model replaces the link.
void refuseClashWithBaseline(const std::vector<Task>& tasks, const fs::path& baseline) {
  const std::array names{entryOf(baseline), entryOf(realPathOf(baseline))};
  for (const Task& task : tasks) {
    if (!task.job.output.empty() && std::ranges::count(names, entryOf(task.job.output)) > 0)
      throw Error("{} and the baseline would both be written to {}; nothing was written",
                  task.job.input, task.job.output);
  }
}

}  // namespace

std::vector<Task> planTasks(const Arguments& arguments) {
  std::vector<Task> tasks{{{arguments.inputs.front(), arguments.output}}};
  if (arguments.output.empty()) {
    tasks = Planner(arguments).plan();
    refuseClashes(tasks, arguments.inPlace);
  }
  if (arguments.writesBaseline) refuseClashWithBaseline(tasks, arguments.baseline);
  return tasks;
}
