#pragma once

#include "lib/gate/context.h"

// Help texts that repeat the user's command with --input-shape and --input-value options ("pins")
// added. The numbers in them are examples. The help gives the whole command, because an input that
// the user has partly pinned cannot be named a second time. Each function returns "" if it has no
// command. The command comes last in the text, so that it can be copied.
namespace resize_fix {

// In a survey, the help ends with this text instead of a command.
constexpr std::string_view kPinningHelps = "pin the inputs; '--check' gives the command";

// Whether the targets accept the node, or a rewrite of it.
bool isSolvable(const Site& site);

// The command that makes every input static.
std::string pinAllShapes(const Graph& graph, const Options& options);

// A command after which the node's shapes, scales, sizes and roi are all constant.
std::string pinToMakeStatic(const Site& site);

// The command with the fewest pins that were seen to make the node solvable. If a target needs
// static shapes, it makes every input static.
std::string pinToSolve(const Site& site);

}  // namespace resize_fix
