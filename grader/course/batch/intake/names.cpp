#include "grader/course/batch/intake/names.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <cstdlib>
#include <memory>
#include <optional>

#include "framework/support/text.hpp"

namespace cudalab::course {
namespace {

/// No value for text that is not UTF-8.
std::optional<std::string> composed(std::string_view text, int more_options) {
  utf8proc_uint8_t* result = nullptr;
  const utf8proc_ssize_t length =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
                   &result, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE | more_options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(result, std::free);
  if (length < 0) return std::nullopt;
  return std::string(reinterpret_cast<const char*>(result), length);
}

}  // namespace

bool is_utf8(std::string_view bytes) { return composed(bytes, 0).has_value(); }

std::string normalised_name(std::string_view bytes) {
  if (std::optional<std::string> name = composed(bytes, 0)) return std::move(*name);
  std::string name;
  for (const unsigned char byte : bytes) name += byte < 0x80 ? std::string(1, byte) : fmt::format("%{:02X}", byte);
  return name;
}

std::string folded_name(std::string_view name) {
  return trimmed(composed(name, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE).value_or(std::string(name)));
}

}  // namespace cudalab::course
