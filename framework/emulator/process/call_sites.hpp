#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "framework/emulator/process/journal.hpp"
#include "framework/protocol/frame.hpp"
#include "framework/protocol/session.hpp"

namespace cudalab::emulator {

/// Finds the line of the student's files that a call stack points to. The result's `call` is left empty.
using LocateFrames = std::function<CallSite(std::span<const std::uint64_t>)>;

/// The call stacks that the student's process has defined, and the source text at them.
class CallSites {
 public:
  CallSites(const protocol::Setup& setup, LocateFrames locate);

  void define(protocol::CallSiteId id, std::vector<std::uint64_t> frames);
  /// Debug information is read only for the sites that something needs.
  const CallSite& locate(protocol::CallSiteId id);
  /// The variable that the allocating call at `site` fills, if its line leaves no doubt.
  std::string variable_at(const CallSite& site) const;

 private:
  struct Stack {
    std::vector<std::uint64_t> frames;
    std::optional<CallSite> site;
  };

  LocateFrames locate_;
  std::vector<Stack> stacks_;
  std::map<std::string, std::vector<std::string>> lines_;
};

/// "d_in" for the line `cudaMalloc((void**)&d_in, n);`. Empty unless the line has exactly one such call.
std::string allocated_variable(std::string_view line, std::string_view call);

}  // namespace cudalab::emulator
