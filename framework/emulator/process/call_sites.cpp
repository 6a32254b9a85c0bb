#include "framework/emulator/process/call_sites.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "framework/protocol/reader.hpp"
#include "framework/support/text.hpp"

namespace cudalab::emulator {
namespace {

/// The offsets just after each use of `call`. The C++ form of cudaMallocHost reaches us as cudaHostAlloc.
std::vector<std::size_t> ends_of_calls(std::string_view line, std::string_view call) {
  std::vector<std::size_t> ends;
  for (std::size_t start = line.find("cuda"); start != std::string_view::npos; start = line.find("cuda", start + 1)) {
    const std::size_t end = std::find_if_not(line.begin() + start, line.end(), in_identifier) - line.begin();
    const std::string_view word = line.substr(start, end - start);
    if (word == call || (word == "cudaMallocHost" && call == "cudaHostAlloc")) ends.push_back(end);
  }
  return ends;
}

}  // namespace

std::string allocated_variable(std::string_view line, std::string_view call) {
  const std::vector<std::size_t> ends = ends_of_calls(line, call);
  if (ends.size() != 1) return {};
  std::string_view argument = line.substr(ends.front());
  argument = argument.substr(0, argument.find(','));
  const std::size_t ampersand = argument.find('&');
  if (ampersand == std::string_view::npos) return {};
  std::string name;
  for (const char c : argument.substr(ampersand + 1)) {
    if (in_identifier(c) || std::string_view("[].->").find(c) != std::string_view::npos) {
      name += c;
    } else if (std::string_view(" \t()").find(c) == std::string_view::npos) {
      return {};
    }
  }
  return name;
}

CallSites::CallSites(const protocol::Setup& setup, LocateFrames locate)
    : locate_(std::move(locate)), stacks_{{{}, CallSite{}}} {
  for (std::size_t i = 0; i < std::min(setup.own_files.size(), setup.own_texts.size()); ++i) {
    std::vector<std::string> lines;
    std::istringstream text(setup.own_texts[i]);
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    lines_[setup.own_files[i].shown_as] = std::move(lines);
  }
}

void CallSites::define(protocol::CallSiteId id, std::vector<std::uint64_t> frames) {
  protocol::require(id == stacks_.size(), "a call site is defined in the wrong order");
  stacks_.push_back({std::move(frames)});
}

const CallSite& CallSites::locate(protocol::CallSiteId id) {
  protocol::require(id < stacks_.size(), "a call site was never defined");
  Stack& stack = stacks_[id];
  if (!stack.site) stack.site = locate_(stack.frames);
  return *stack.site;
}

std::string CallSites::variable_at(const CallSite& site) const {
  const auto file = lines_.find(site.at.file);
  if (file == lines_.end() || !site.at.known() || site.in_toolkit) return {};
  const auto index = static_cast<std::size_t>(site.at.line - 1);
  return index < file->second.size() ? allocated_variable(file->second[index], site.call) : std::string();
}

}  // namespace cudalab::emulator
