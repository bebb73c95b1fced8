#pragma once

#include "lib/gate/context.h"

// Help that gives the user's command with --input-shape and --input-value options. Their numbers
// are examples. It is the whole command, because an input that the user has pinned in part cannot
// be named a second time. Each function returns "" where it has no command, and the command is last
// in the text, so that it can be copied.
namespace resize_fix {

// What ends the help of a survey in place of a command.
constexpr std::string_view kPinningHelps = "pin the inputs; '--check' gives the command";

// Whether the targets take the node, or a rewrite of it.
bool isSolvable(const Site& site);

// The command that makes every input static.
std::string pinAllShapes(const Graph& graph, const Options& options);

// A command after which the node's shapes, scales, sizes and roi are all constant.
std::string pinToMakeStatic(const Site& site);

// The command with the fewest pins that were seen to make the node solvable. If a target needs
// static shapes, it makes every input static.
std::string pinToSolve(const Site& site);

}  // namespace resize_fix
