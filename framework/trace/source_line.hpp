#pragma once

#include <string>

namespace cudalab {

/// A line in the student's own files: for a call stack, the innermost such line. Line 0 means that it is unknown.
struct SourceLine {
  std::string file;
  int line = 0;

  bool known() const { return line > 0; }
  bool operator==(const SourceLine&) const = default;
  bool operator<(const SourceLine& other) const { return file != other.file ? file < other.file : line < other.line; }
};

}  // namespace cudalab
