#pragma once

#include "framework/compile/toolkit.hpp"
#include "tests/support/small_class.hpp"

namespace cudalab::test {

/// An nvcc that gives this version, and does `otherwise` when it is asked to compile.
inline void write_nvcc(const std::filesystem::path& file, const std::string& version, const std::string& otherwise) {
  write_script(file, "[ \"$1\" = --version ] && exec echo 'Cuda compilation tools, release " + version + ", V" +
                         version + ".1'\n" + otherwise + "\nexit 0");
}

}  // namespace cudalab::test
