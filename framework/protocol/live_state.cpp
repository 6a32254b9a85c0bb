#include "framework/protocol/live_state.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "framework/sandbox/descriptor.hpp"
#include "framework/trace/trace.hpp"

namespace cudalab::protocol {
namespace {

void require_success(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot use the file for a run's progress");
}

}  // namespace

LiveFile::LiveFile(int descriptor) : descriptor_(descriptor) {
  if (lseek(descriptor, 0, SEEK_END) == 0) require_success(ftruncate(descriptor, sizeof(LiveState)) == 0);
  void* mapped = mmap(nullptr, sizeof(LiveState), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  require_success(mapped != MAP_FAILED);
  state_.reset(static_cast<LiveState*>(mapped));
}

void LiveFile::Unmap::operator()(LiveState* state) const { munmap(state, sizeof(LiveState)); }

// Each finding is the size of an encoded Trace, and then that Trace, which holds only the finding.
void LiveFile::add_finding(Finding finding) {
  finding.operations.clear();
  std::string record = encode(Trace{.findings = {std::move(finding)}});
  const std::uint64_t size = record.size();
  record.insert(0, reinterpret_cast<const char*>(&size), sizeof size);
  sandbox::write_at(descriptor_, sizeof(LiveState) + state_->finding_bytes, std::as_bytes(std::span(record)));
  state_->finding_bytes += record.size();
}

std::vector<Finding> LiveFile::take_findings() {
  const auto take = [&](void* to, std::size_t size) {
    const auto offset = static_cast<off_t>(sizeof(LiveState) + taken_bytes_);
    require_success(pread(descriptor_, to, size, offset) == static_cast<ssize_t>(size));
    taken_bytes_ += size;
  };
  std::vector<Finding> findings;
  while (taken_bytes_ < state_->finding_bytes) {
    std::uint64_t size = 0;
    take(&size, sizeof size);
    std::string record(size, '\0');
    take(record.data(), size);
    findings.push_back(decode_trace(record).findings.at(0));
  }
  return findings;
}

}  // namespace cudalab::protocol
