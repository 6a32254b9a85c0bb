#pragma once

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "framework/emulator/server/emulator.hpp"
#include "framework/sandbox/descriptor.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/text.hpp"

namespace cudalab::emulator {

using test::mentions;

/// Each kernel takes a pointer and a number, and is meant for one thread.
inline constexpr const char* kTestKernels = R"(.version 8.0
.target sm_90
.address_size 64
.global .align 4 .u32 counter = 7;
.global .align 1 .b8 text[6] = {104, 101, 108, 108, 111, 0};
.extern .func (.param .b64 result) malloc(.param .b64 size);
.extern .func (.param .b32 result) vprintf(.param .b64 format, .param .b64 arguments);
.visible .entry store(.param .u64 data, .param .u64 value) {
  .reg .b64 %rd<3>;
  ld.param.u64 %rd1, [data];
  ld.param.u64 %rd2, [value];
  st.global.u32 [%rd1], %rd2;
  ret;
}
.visible .entry spin(.param .u64 data, .param .u64 value) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<2>;
  .reg .pred %p;
  ld.param.u64 %rd1, [data];
again:
  ld.volatile.global.u32 %r1, [%rd1];
  setp.eq.u32 %p, %r1, 0;
  @%p bra again;
  ret;
}
.visible .entry allocate(.param .u64 data, .param .u64 value) {
  .reg .b64 %rd<4>;
  ld.param.u64 %rd1, [data];
  ld.param.u64 %rd2, [value];
  {
    .param .b64 size;
    .param .b64 result;
    st.param.b64 [size], %rd2;
    call.uni (result), malloc, (size);
    ld.param.b64 %rd3, [result];
  }
  st.global.u64 [%rd1], %rd3;
  ret;
}
.visible .entry print(.param .u64 data, .param .u64 value) {
  .reg .b64 %rd<3>;
  mov.u64 %rd1, text;
  cvta.global.u64 %rd2, %rd1;
  {
    .param .b64 format;
    .param .b64 arguments;
    .param .b32 result;
    st.param.b64 [format], %rd2;
    st.param.b64 [arguments], 0;
    call.uni (result), vprintf, (format, arguments);
  }
  ret;
})";

/// Plays the student's process: it sends an Emulator commands, and keeps the answers. Each call is on a new line of
/// "program.cu" unless at() gives the line. Change `setup` before the first command.
class ScriptedProcess {
 public:
  using Bytes = protocol::Bytes;
  static constexpr std::uint64_t kPageable = 0x7000'0000'0000;
  static constexpr protocol::Target kBlocking{protocol::Target::blocking_call, protocol::kLegacyStream};
  static protocol::Target on(Handle stream) { return {protocol::Target::stream, stream}; }

  ScriptedProcess& at(std::uint32_t line) {
    next_line_ = line;
    return *this;
  }

  template <class Command>
  void send(const Command& command, Bytes payload = {}, protocol::ThreadId thread = protocol::kMainThread) {
    const protocol::CallSiteId site = next_site();
    deliver({.code = Command::kCode, .thread = thread, .site = site}, protocol::bytes_of(command), payload);
  }

  /// Returns the status, or cudaErrorUnknown if there is no answer yet. The rest of the answer is in `last`.
  template <class Request>
  int call(std::string_view name, const Request& request, Bytes payload = {}) {
    protocol::ApiCall command{.request = protocol::number_of<Request>()};
    name.copy(command.name.data(), command.name.size());
    last = {.reply = {.status = cudaErrorUnknown}};
    send(command, joined(protocol::bytes_of(request), payload));
    return last.reply.status;
  }

  template <class Request>
  std::uint64_t value(std::string_view name, const Request& request, Bytes payload = {}) {
    REQUIRE(call(name, request, payload) == cudaSuccess);
    return last.reply.value;
  }

  std::uint64_t allocate(std::uint64_t size, MemoryKind kind = MemoryKind::device) {
    return value("cudaMalloc", protocol::Allocate{.kind = kind, .size = size});
  }
  Handle stream() { return value("cudaStreamCreate", protocol::CreateStream{}); }
  int synchronize() { return call("cudaDeviceSynchronize", protocol::WaitForDevice{}); }
  int fill(std::uint64_t address, std::uint64_t size, std::uint32_t byte = 0, protocol::Target target = kBlocking) {
    return call("cudaMemset", protocol::Fill{.target = target, .to = {address}, .extent = {size}, .value = byte});
  }
  int copy(std::uint64_t to, std::uint64_t from, std::uint64_t size, Bytes source = {}) {
    return call("cudaMemcpy", protocol::Copy{kBlocking, {to}, {from}, {size}, cudaMemcpyDefault}, source);
  }

  template <class Value>
  Value download(std::uint64_t address) {
    REQUIRE(copy(kPageable, address, sizeof(Value)) == cudaSuccess);
    return protocol::Reader(last.payload).take<Value>();
  }

  std::uint64_t kernel(std::string_view name) {
    const std::uint32_t line = std::exchange(next_line_, 0);
    const std::uint64_t number = value("launch", protocol::FindKernel{}, protocol::text_bytes(name));
    next_line_ = line;
    return number;
  }

  int launch(std::string_view name, std::uint64_t data, std::uint64_t number = 0,
             Handle stream = protocol::kLegacyStream, std::uint32_t threads = 1) {
    const std::array parameters{data, number};
    return call("launch", protocol::Launch{.target = on(stream), .kernel = kernel(name), .block = {threads}},
                protocol::bytes_of(parameters));
  }

  /// A word of pinned or managed memory.
  std::uint32_t peek(std::uint64_t address) const {
    std::uint32_t word = 0;
    sandbox::read_at(shared_.get(), address, std::as_writable_bytes(std::span(&word, 1)));
    return word;
  }
  void poke(std::uint64_t address, std::uint32_t word) const {
    sandbox::write_at(shared_.get(), address, protocol::bytes_of(word));
  }

  void time_out() {
    emulator().handle_timeout();
    collect();
  }

  /// Ends the run. Returns the kinds of its findings, with spaces between them, and without the `ignored` kind.
  std::string findings(std::string_view ignored = "leak") {
    if (!emulator().over()) send(protocol::Exit{});
    trace = emulator().finish().trace;
    std::erase_if(trace.findings, [&](const Finding& finding) { return name_of(finding.kind) == ignored; });
    std::string kinds;
    for (const Finding& finding : trace.findings)
      kinds += (kinds.empty() ? "" : " ") + std::string(name_of(finding.kind));
    return kinds;
  }

  Emulator& emulator() {
    if (emulator_) return *emulator_;
    static const timing::Profile profile = timing::load_profile(test::source_path("share/profiles/h100.yaml"));
    REQUIRE(ftruncate(shared_.get(), protocol::kSharedFileBytes) == 0);
    emulator_ = std::make_unique<Emulator>(
        Configuration{.setup = setup,
                      .ptx = {kTestKernels},
                      .profile = profile,
                      .locate =
                          [](auto frames) {
                            return CallSite{.at = {"program.cu", static_cast<int>(frames[0])}};
                          },
                      .processor_clock = [this] { return seconds_ += seconds_per_reading; },
                      .shared_descriptor = shared_.get()});
    return *emulator_;
  }

  protocol::Setup setup;
  double seconds_per_reading = 0;  ///< How far the processor clock moves each time that it is read.
  Answer last;                     ///< The main thread's latest answer.
  std::vector<protocol::Job> jobs;
  std::string printed;
  Trace trace;  ///< Set by findings().

 private:
  static std::vector<std::byte> joined(Bytes first, Bytes second) {
    std::vector<std::byte> bytes(first.begin(), first.end());
    bytes.insert(bytes.end(), second.begin(), second.end());
    return bytes;
  }

  protocol::CallSiteId next_site() {
    const std::uint64_t line = next_line_ != 0 ? std::exchange(next_line_, 0) : ++own_line_;
    const auto [entry, is_new] = sites_.try_emplace(line, sites_.size() + 1);
    if (is_new) {
      deliver({.code = protocol::Code::define_call_site, .site = entry->second},
              protocol::bytes_of(protocol::DefineCallSite{}), protocol::bytes_of(line));
    }
    return entry->second;
  }

  void deliver(const protocol::CommandHeader& header, Bytes command, Bytes payload) {
    emulator().handle(header, joined(command, payload));
    collect();
  }

  void collect() {
    for (Answer& answer : emulator().take_answers()) {
      printed += answer.printed;
      if (answer.reply.is_job != 0) {
        jobs.push_back(protocol::Reader(answer.payload).take<protocol::Job>());
      } else if (answer.reply.thread == protocol::kMainThread) {
        last = std::move(answer);
      }
    }
  }

  sandbox::Descriptor shared_ = sandbox::memory_file();
  std::unique_ptr<Emulator> emulator_;
  std::map<std::uint64_t, protocol::CallSiteId> sites_;
  std::uint32_t next_line_ = 0, own_line_ = 1000;
  double seconds_ = 0;
};

}  // namespace cudalab::emulator
