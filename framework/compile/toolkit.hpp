#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace cudalab::compile {

/// The CUDA toolkit that cudalab was built against: our runtime implements its API, so no other may compile for it.
struct Toolkit {
  std::filesystem::path nvcc;
  std::filesystem::path root;           ///< Holds bin/nvcc.
  std::filesystem::path headers;        ///< Holds cuda_runtime.h.
  std::filesystem::path libraries;      ///< Holds libcudart.
  std::filesystem::path host_compiler;  ///< The g++ that nvcc drives.
  std::string version;                  ///< Such as "13.0.88".
  int major = 0;
  std::set<int> architectures;  ///< Those that nvcc compiles for, such as 90.
  /// A digest that changes with nvcc, g++, any program that they start, or cudalab's own code for driving them.
  std::string identity;
  std::vector<std::filesystem::path> folders;  ///< All that the two compilers read, beside the system's folders.

  /// The newest architecture that such a device can run; the oldest of all for a device that is older than that.
  int architecture_for(int compute_capability) const;
};

/// The PATH that the compilers get.
std::string search_path_for(const std::filesystem::path& host_compiler);

/// Found once, and without starting nvcc when the cache has seen it. Throws Error, saying what to do, when nvcc or the
/// host compiler is missing or broken, or nvcc is now of another major version. CUDALAB_NVCC and
/// CUDALAB_HOST_COMPILER in the environment say where they have moved to.
const Toolkit& toolkit();

}  // namespace cudalab::compile
