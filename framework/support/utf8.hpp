#pragma once

#include <string>
#include <string_view>

namespace cudalab {

/// Puts U+FFFD for whatever is not UTF-8.
std::string valid_utf8(std::string_view bytes);

}  // namespace cudalab
