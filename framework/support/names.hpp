#pragma once

#include <string>
#include <string_view>

namespace cudalab {

/// "solve(float*, int)" for "_Z5solvePfi"; a C name stays as it is.
std::string demangled(std::string_view symbol);

/// A kernel or device function as the student wrote it, with no result type or parameter list.
std::string function_name(std::string_view symbol);

/// "count" for "ns::count".
inline std::string without_scope(const std::string& name) { return name.substr(name.rfind(':') + 1); }

}  // namespace cudalab
