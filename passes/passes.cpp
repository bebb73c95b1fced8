#include "passes/passes.h"

#include <array>

namespace resize_fix {

std::span<const Pass> allPasses() {
  using enum Stage;
  static constexpr auto kPasses = std::to_array<Pass>({
      {Prepare, "keep-moved-casts", nullptr, keepMovedCasts},
      {Prepare, "drop-repeated-nodes", nullptr, dropRepeatedNodes},
      {Prepare, "pin-inputs", nullptr, pinInputs},
      {Prepare, "note-read-inputs", nullptr, noteReadInputs},
      {Prepare, "sort-nodes", nullptr, sortLateNodes},
      {Prepare, "note-absent-data", nullptr, noteAbsentData},

      {Repair, "judge-as-found", judgeAsFound},
      {Repair, "normalize-attributes", normalizeAttributes},
      {Repair, "reconcile-types", reconcileTypes},
      {Repair, "normalize-parameters", normalizeParameters},
      {Repair, "normalize-placeholders", normalizePlaceholders},
      {Repair, "widen-lengths", widenLengths},
      {Repair, "unfuse-quantized-lists", unfuseQuantizedLists},
      {Repair, "fold-quantized-scales", foldQuantizedScales},
      {Repair, "validate-inputs", validateInputs},
      {Repair, "sizes-from-shapes", sizesFromShapes},
      {Repair, "validate-values", validateValues},
      {Repair, "validate-leading-ones", validateLeadingOnes},
      {Repair, "match-lengths", matchLengths},
      {Repair, "validate-against-neighbours", validateAgainstNeighbours},
      // These rewrite by the sampling table, so they follow the repairs that give a node one.
      {Repair, "match-sampling", nullptr, matchSampling},
      {Repair, "expand-axes", expandAxes},
      {Repair, "normalize-operator", normalizeOperator},
      {Repair, "fold-chains", foldChains},
      {Repair, "note-odd-lengths", noteOddLengths},
      {Repair, "correct-dimension-names", nullptr, correctDimensionNames},
      {Repair, "remove-dead", nullptr, removeDead},

      {Convert, "sizes-from-shapes", nullptr, sizesFromShapesInOldOpset},
      {Convert, "convert-opset", nullptr, convertToRequestedOpset},

      {Adapt, "scales-to-sizes", scalesToSizes},
      {Adapt, "strip-unsafe-qdq", stripUnsafeQdq},
      {Adapt, "follow-choice", followChoice},
      {Adapt, "rewrite-for-target", rewriteForTarget},
      {Adapt, "speed-up", speedUp},
      {Adapt, "note-risks", noteRisks},
      {Adapt, "settle-lengths", nullptr, settleLengths},
      {Adapt, "remove-dead", nullptr, removeDead},

      {Finish, "mark-as-matched", nullptr, markAsMatched},
      {Finish, "update-value-info", nullptr, updateValueInfo},
      {Finish, "remove-unread-inputs", nullptr, removeUnreadInputs},
      {Finish, "note-newer-version", nullptr, noteNewerVersion},
      {Finish, "note-untimed-targets", nullptr, noteUntimedTargets},
  });
  return kPasses;
}

}  // namespace resize_fix
