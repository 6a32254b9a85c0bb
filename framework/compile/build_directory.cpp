#include "framework/compile/build_directory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "framework/compile/checks_plugin.hpp"
#include "framework/compile/toolkit.hpp"
#include "framework/sandbox/child.hpp"
#include "framework/support/error.hpp"
#include "framework/support/text.hpp"

namespace cudalab::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t kMostCompilerOutput = 16 << 20;
constexpr std::uint64_t kRoomToCompile = 64 << 20;
constexpr double kMostSecondsAsleep = 30;

}  // namespace

std::string limit_note(const sandbox::ChildResult& result, const sandbox::ChildLimits& limits) {
  const std::string note = "the compiler was stopped because it " + describe(result, limits);
  if (result.ending == sandbox::ChildEnding::processor_limit) return note + ". This is the limit `compile_seconds`.";
  if (result.ending == sandbox::ChildEnding::memory_limit) return note + ". This is the limit `compile_memory_bytes`.";
  if (result.ending == sandbox::ChildEnding::file_limit) return note + ". This is the limit `file_bytes`.";
  return note + ". This is one of cudalab's fixed limits.";
}

std::string name_below_include_folder(const fs::path& header) {
  std::vector<std::string> names(header.begin(), header.end());
  auto start = std::find(names.rbegin(), names.rend(), "include").base();
  while (names.end() - start > 2 && (*start == "c++" || start->find("-linux-gnu") != std::string::npos)) {
    start += *start == "c++" ? 2 : 1;
  }
  if (names.end() - start > 1 && *start == "cccl") ++start;
  fs::path name;
  for (; start != names.end(); ++start) name /= *start;
  return name;
}

sandbox::ChildLimits compiler_limits(const Limits& limits) {
  return {.processor_seconds = static_cast<double>(limits.compile_seconds),
          .asleep_seconds = kMostSecondsAsleep,
          .memory_bytes = limits.compile_memory_bytes,
          .output_bytes = kMostCompilerOutput,
          .file_bytes = std::max(limits.file_bytes, Limits{}.file_bytes)};
}

void refuse_full_disk(const fs::path& folder) {
  if (const std::uintmax_t room = fs::space(folder).available; room < kRoomToCompile) {
    throw Error(
        fmt::format("cannot compile in {}, because the disk is full ({} MiB left). Make room, or set TMPDIR to a "
                    "folder on another disk.",
                    sandbox::scratch_root().parent_path().string(), room >> 20));
  }
}

bool is_contained(sandbox::Containment containment) {
  if (containment == sandbox::Containment::required) sandbox::require_mechanism();
  return containment != sandbox::Containment::none && sandbox::mechanism() != sandbox::Mechanism::none;
}

BuildDirectory::BuildDirectory(const Stage& stage, const Limits& limits, sandbox::Containment containment)
    : stage_(stage), folder_(sandbox::scratch_root()), limits_(limits), containment_(containment) {
  stage.write_to(sources());
  fs::create_directory(path("../work"));
  fs::create_directory(path("../ours"));
}

SupportFiles supplied_headers(const fs::path& folder) {
  SupportFiles headers;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, missing)) {
    if (entry.is_regular_file()) headers["include" / entry.path().lexically_relative(folder)] = read_file(entry.path());
  }
  return headers;
}

void BuildDirectory::supply(const SupportFiles& files) const {
  for (const auto& [name, bytes] : files) write_file(path("../ours/" + name), bytes);
}

bool BuildDirectory::run(const Arguments& command) {
  sandbox::ChildSetting setting{.command = command,
                                .environment = {"TMPDIR=" + path("../work").string(), "CCACHE_DISABLE=1",
                                                "PATH=" + search_path_for(toolkit().host_compiler)},
                                .folder = sources(),
                                .streams = sandbox::Streams::merged,
                                .limits = compiler_limits(limits_),
                                .containment = containment_,
                                .readable = toolkit().folders,
                                .writable = {path("../work")},
                                .starts_programs = true,
                                .inherits_environment = false};
  setting.readable.insert(setting.readable.end(), {sources(), path("../ours")});
  for (const std::string& word : command) {
    if (word.find("-fplugin=") != std::string::npos) setting.readable.push_back(checks_plugin().file);
  }
  setting.limits.processor_seconds = std::max(setting.limits.processor_seconds - seconds_used_, 1e-3);
  const sandbox::ChildResult result = sandbox::run(setting);
  seconds_used_ += result.processor_seconds;
  const std::string said = replaced(replaced(result.out, sources().string() + "/", ""), folder_.path().string(), "..");
  entry.output += said.substr(0, kMostOutputKept);
  if (result.succeeded()) return true;

  refuse_full_disk(sources());
  // Only the wall clock measures a wait, so it gives no verdict.
  if (result.ending == sandbox::ChildEnding::signalled || result.ending == sandbox::ChildEnding::asleep_limit) {
    throw Error(
        fmt::format("the compiler does not work: {} {}\n{}", command.front(), describe(result, setting.limits), said));
  }
  if (result.ending != sandbox::ChildEnding::exited) {
    passed_limit_ = true;
    setting.limits.processor_seconds = static_cast<double>(limits_.compile_seconds);
    entry.notes.push_back(limit_note(result, setting.limits));
  }
  return false;
}

std::vector<fs::path> BuildDirectory::add_headers(const std::string& dependency_file) {
  std::vector<fs::path> staged;
  for (const fs::path spelled : dependencies_in(read_file(path(dependency_file)))) {
    const fs::path header = spelled.lexically_normal();
    if (header.is_absolute() && !entry.dependencies.contains(spelled))
      entry.dependencies.emplace(spelled, fingerprint_of(spelled));
    if (header.parent_path() != "../ours") entry.included.push_back(name_below_include_folder(header));
    if (header.is_relative() && *header.begin() != "..") staged.push_back(header);
  }
  return staged;
}

}  // namespace cudalab::compile
