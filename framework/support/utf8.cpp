#include "framework/support/utf8.hpp"

#include <nlohmann/json.hpp>

namespace cudalab {

std::string valid_utf8(std::string_view bytes) {
  return nlohmann::json::parse(nlohmann::json(bytes).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

}  // namespace cudalab
