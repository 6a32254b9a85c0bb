#pragma once

#include <filesystem>
#include <string>
#include <vector>

/// Finds the nvcc and the g++ that cudalab uses on this machine.
namespace cudalab::compile {

struct Compilers {
  std::filesystem::path nvcc;           ///< With its links resolved.
  std::filesystem::path host_compiler;  ///< The g++ that nvcc drives.
};

/// Those that built cudalab. In a package, both are empty.
Compilers compilers_of_build();

/// Each compiler is the one that CUDALAB_NVCC or CUDALAB_HOST_COMPILER names, or else the `preferred` one, if it
/// exists. Otherwise it is searched for, and the first pair that compiles a small program wins. Throws Error, with what
/// is wrong with each candidate.
Compilers find_compilers(const Compilers& preferred);

/// Runs one of the compilers, and gives what it prints. Throws Error if it fails.
std::string ask_compiler(const Compilers& compilers, const std::vector<std::string>& command,
                         const std::vector<std::string>& environment = {});

struct CudaVersion {
  std::string text;  ///< Such as "13.0.88".
  int major = 0, minor = 0;
};

/// Reads what `nvcc --version` printed. Throws Error for a version that this cudalab has no runtime for.
CudaVersion supported_version(const std::filesystem::path& nvcc, const std::string& banner);

/// What ends the name of one of our programs that is compiled against the headers of CUDA `major`.
std::string runtime_suffix(int major);

/// The paths in the dynamic linker's list, whose lines are "\tNAME => PATH (0xADDRESS)" or "\tPATH (0xADDRESS)".
std::vector<std::filesystem::path> libraries_in(std::string_view listing);

/// What follows `lead` in a compiler's output, up to the end of that line.
std::string rest_of_line(const std::string& text, std::string_view lead);

}  // namespace cudalab::compile
