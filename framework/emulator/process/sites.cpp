#include "framework/emulator/process/sites.hpp"

#include <algorithm>
#include <cctype>
#include <sstream>

#include "framework/protocol/reader.hpp"
#include "framework/support/text.hpp"

namespace cudalab::emulator {
namespace {

/// The places just after each use of `call`. The C++ form of cudaMallocHost reaches us as cudaHostAlloc.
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

Sites::Sites(const protocol::Setup& setup, LocateFrames locate) : locate_(std::move(locate)), sites_{{{}, Origin{}}} {
  for (std::size_t i = 0; i < std::min(setup.own_files.size(), setup.own_texts.size()); ++i) {
    std::vector<std::string> lines;
    std::istringstream text(setup.own_texts[i]);
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    lines_[setup.own_files[i].shown_as] = std::move(lines);
  }
}

void Sites::define(protocol::CallSiteId site, std::vector<std::uint64_t> frames) {
  protocol::require(site == sites_.size(), "a site is defined out of turn");
  sites_.push_back({std::move(frames)});
}

const Origin& Sites::origin(protocol::CallSiteId site) {
  protocol::require(site < sites_.size(), "a site was never defined");
  Site& known = sites_[site];
  if (!known.origin) known.origin = locate_(known.frames);
  return *known.origin;
}

std::string Sites::variable_at(const Origin& origin) const {
  const auto file = lines_.find(origin.at.file);
  if (file == lines_.end() || !origin.at.known() || origin.in_toolkit) return {};
  const auto index = static_cast<std::size_t>(origin.at.line - 1);
  return index < file->second.size() ? allocated_variable(file->second[index], origin.call) : std::string();
}

}  // namespace cudalab::emulator
