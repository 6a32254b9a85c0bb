#include "framework/compile/driver/driver.hpp"
#include "framework/compile/host_flags.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/support/installation.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {

Arguments driver_command(const std::string& role, int architecture, const std::filesystem::path& toolkit_folder) {
  std::string host_flags;
  for (const std::string& flag : checked_host_flags()) host_flags += shell_word(flag) + " ";
  return {helper_program(kDriverProgram), role,       toolkit().nvcc, toolkit().host_compiler,
          std::to_string(architecture),   host_flags, toolkit_folder};
}

}  // namespace cudalab::compile
