#pragma once

#include "lib/driver/pipeline.h"

namespace resize_fix {

// Every pass, in the order in which they run.
std::span<const Pass> allPasses();

void noteNewerVersion(Context& context);
void noteAbsentData(Context& context);
void keepMovedCasts(Context& context);
void dropRepeatedNodes(Context& context);
void reconcileTypes(const Site& site);
void widenLengths(const Site& site);
void validateLeadingOnes(const Site& site);
void matchLengths(const Site& site);
void matchSampling(Context& context);
void markAsMatched(Context& context);

void pinInputs(Context& context);
void noteReadInputs(Context& context);
void sortLateNodes(Context& context);
void judgeAsFound(const Site& site);
void normalizeAttributes(const Site& site);
void unfuseQuantizedLists(const Site& site);
void foldQuantizedScales(const Site& site);
void normalizeParameters(const Site& site);
void normalizePlaceholders(const Site& site);
void validateInputs(const Site& site);
void sizesFromShapes(const Site& site);
void validateValues(const Site& site);
void validateAgainstNeighbours(const Site& site);
void noteOddLengths(const Site& site);
void normalizeOperator(const Site& site);
void expandAxes(const Site& site);
void foldChains(const Site& site);
void correctDimensionNames(Context& context);
void sizesFromShapesInOldOpset(Context& context);
void convertToRequestedOpset(Context& context);
void scalesToSizes(const Site& site);
void stripUnsafeQdq(const Site& site);
void followChoice(const Site& site);
void rewriteForTarget(const Site& site);
void speedUp(const Site& site);
void noteUntimedTargets(Context& context);
void noteRisks(const Site& site);
void settleLengths(Context& context);
void removeDead(Context& context);
void updateValueInfo(Context& context);
void removeUnreadInputs(Context& context);

}  // namespace resize_fix
