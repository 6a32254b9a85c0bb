#pragma once

#include <string>
#include <vector>

namespace cudalab::sandbox {

/// The null-terminated array that exec wants. It points into `words`.
inline std::vector<char*> as_argv(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace cudalab::sandbox
