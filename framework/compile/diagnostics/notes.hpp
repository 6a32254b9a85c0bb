#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "framework/compile/build.hpp"

namespace cudalab::compile {

/// What a file is and how to fix that, when it is plainly not source text: "is a PDF, ...".
std::optional<std::string> why_not_source(std::string_view bytes);

/// Text in an old encoding, such as Windows-1252, GBK or Shift JIS. The compilers accept its bytes in comments and
/// strings, but not in names.
struct LegacyEncoding {
  int first_line = 0;  ///< That is not UTF-8.
  /// The first line that ends in a two-byte character whose second byte is a backslash, or 0. The compiler joins the
  /// next line to such a line, so a `//` comment there silently removes a line of code.
  int joined_line = 0;
};

std::optional<LegacyEncoding> find_legacy_encoding(std::string_view bytes);

/// The note for the file `name`.
std::string describe(const LegacyEncoding& encoding, const std::string& name);

/// Advice for errors whose cause is not the one that they name, such as a function that CUDA has since removed.
std::vector<std::string> notes_for(const std::vector<Diagnostic>& diagnostics, int cuda_major);

}  // namespace cudalab::compile
