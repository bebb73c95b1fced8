#include "lib/target/profile/common_causes.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace resize_fix {
namespace {

// A cause needs this many failures, and three more for each probe that passed in spite of it.
constexpr int kLeastFailures = 6;
constexpr int kFailuresPerPass = 3;
// Real profiles have about half as many.
constexpr size_t kMostWords = 256;

// A word is a mode or a feature. The score of a pair of words is the number of its failures that
// have no cause yet, less the allowance for its passes. A word alone is paired with itself.
class CauseFinder {
 public:
  explicit CauseFinder(const std::vector<ResizeProbe>& probes) {
    for (const ResizeProbe& probe : probes) {
      Entry& entry = entries_.emplace_back(Entry{&probe});
      addWord(probe.kind.subject, entry);
      for (const std::string& feature : probe.kind.features) addWord(feature, entry);
      std::ranges::sort(entry.words);
    }
    scores_.resize(words_.size() * words_.size());
    for (const Entry& entry : entries_)
      addToScores(entry, entry.probe->failure != nullptr ? 1 : -kFailuresPerPass);
  }

  std::vector<CommonCause> find() && {
    std::vector<CommonCause> causes;
    while (!scores_.empty()) {
      const auto best = std::ranges::max_element(scores_);
      if (*best < kLeastFailures) break;
      *best = 0;
      const auto place = static_cast<size_t>(best - scores_.begin());
      const size_t first = place % words_.size();
      causes.push_back(takeFailuresOf(first, first + place / words_.size()));
    }
    return causes;
  }

 private:
  struct Entry {
    const ResizeProbe* probe;
    std::vector<size_t> words{};
    bool hasCause = false;
  };

  void addWord(std::string_view word, Entry& entry) {
    if (words_.size() < kMostWords && numbers_.try_emplace(word, words_.size()).second)
      words_.push_back(word);
    if (const auto found = numbers_.find(word); found != numbers_.end())
      entry.words.push_back(found->second);
  }

  // The rows go by the distance between the two words, so that a word alone wins a tie.
  void addToScores(const Entry& entry, int amount) {
    for (auto first = entry.words.begin(); first != entry.words.end(); ++first) {
      for (auto second = first; second != entry.words.end(); ++second)
        scores_[(*second - *first) * words_.size() + *first] += amount;
    }
  }

  CommonCause takeFailuresOf(size_t first, size_t second) {
    std::vector<Entry*> having;
    std::map<std::string, int> balances;
    for (Entry& entry : entries_) {
      if (entry.hasCause || !std::ranges::binary_search(entry.words, first) ||
          !std::ranges::binary_search(entry.words, second))
        continue;
      having.push_back(&entry);
      balances[entry.probe->kind.subject] += entry.probe->failure != nullptr ? 1 : -1;
    }
    CommonCause cause;
    for (const size_t word : std::set{first, second}) {
      if (!balances.contains(std::string(words_[word]))) cause.features.emplace_back(words_[word]);
    }
    // Such a backend does not read that attribute, and is correct only by chance in any other node.
    if (std::ranges::count(cause.features, "axes") > 0) {
      cause.features = {"axes"};
      for (const Entry& entry : entries_) cause.subjects.insert(entry.probe->kind.subject);
    }
    for (Entry* entry : having) {
      const auto& [kind, failure] = *entry->probe;
      if (failure == nullptr || balances[kind.subject] <= 0) continue;
      cause.subjects.insert(kind.subject);
      cause.failures.push_back(failure);
      entry->hasCause = true;
      addToScores(*entry, -1);
    }
    return cause;
  }

  std::vector<Entry> entries_;
  std::vector<std::string_view> words_;
  std::unordered_map<std::string_view, size_t> numbers_;
  std::vector<int> scores_;
};

}  // namespace

bool CommonCause::appliesTo(const NodeKind& kind) const {
  return subjects.contains(kind.subject) &&
         std::ranges::all_of(features, [&](const std::string& each) { return kind.has(each); });
}

std::vector<CommonCause> findCommonCauses(const std::vector<ResizeProbe>& probes) {
  return CauseFinder(probes).find();
}

}  // namespace resize_fix
