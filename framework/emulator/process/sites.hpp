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

/// Finds where in the student's files a call stack stands. The result's `call` is left empty.
using LocateFrames = std::function<Origin(std::span<const std::uint64_t>)>;

/// The call stacks that the student's process has defined, and the source text at them.
class Sites {
 public:
  Sites(const protocol::Setup& setup, LocateFrames locate);

  void define(protocol::CallSiteId site, std::vector<std::uint64_t> frames);
  /// Debug information is read only for the sites that something needs.
  const Origin& origin(protocol::CallSiteId site);
  /// The variable that the allocating call at `origin` fills, where its line leaves no doubt.
  std::string variable_at(const Origin& origin) const;

 private:
  struct Site {
    std::vector<std::uint64_t> frames;
    std::optional<Origin> origin;
  };

  LocateFrames locate_;
  std::vector<Site> sites_;
  std::map<std::string, std::vector<std::string>> lines_;
};

/// "d_in" for the line `cudaMalloc((void**)&d_in, n);`. Empty unless the line has exactly one such call.
std::string allocated_variable(std::string_view line, std::string_view call);

}  // namespace cudalab::emulator
