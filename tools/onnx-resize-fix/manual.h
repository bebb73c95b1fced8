#pragma once

#include <string>
#include <vector>

// What --help says, for shells and for man.
struct Manual {
  struct Option {
    std::string group;
    // Without dashes. The letter may be empty.
    std::string name;
    std::string letter;
    // As --help writes its value; empty for a flag.
    std::string value;
    std::string help;

    bool isList = false;
  };

  std::string description;
  std::vector<Option> options;
  std::string exitStatuses;
};

// For bash, zsh or fish.
std::string completionsFor(const std::string& shell, const Manual& manual);
std::string manPage(const Manual& manual);
