// Sends the emulator any row of commands, as a student's process could.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>
#include <vector>

#include "framework/emulator/server/emulator.hpp"

namespace {

using namespace cudalab;

constexpr const char* kPtx = R"(.version 8.0
.target sm_75
.address_size 64
.global .align 4 .u32 v;
.visible .entry k(.param .u64 data) {
  .reg .b32 %r<2>;
  .reg .b64 %rd<2>;
  .reg .pred %p;
  ld.param.u64 %rd1, [data];
again:
  ld.volatile.global.u32 %r1, [%rd1];
  setp.eq.u32 %p, %r1, 1;
  @%p bra again;
  st.global.u32 [%rd1+4], %r1;
  ret;
})";

/// The input, in a shorthand that makes handles and addresses easy to hit. A command is a byte each for its code (or
/// 32 plus its request), its thread, its count of words and the bytes to cut from the last, and then the words.
class Script {
 public:
  explicit Script(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  bool is_over() const { return bytes_.empty(); }
  void remember(std::uint64_t value) {
    if (value != 0) answers_.push_back(value);
  }

  std::uint8_t next() {
    if (is_over()) return 0;
    return std::exchange(bytes_, bytes_.subspan(1)).front();
  }

  std::uint64_t next_word() {
    const std::uint64_t byte = next();
    if (byte < 128) return byte;
    if (byte < 160) return answers_[(byte - 128) % answers_.size()];
    if (byte < 192) return (byte - 160) | 1ULL << 32;
    if (byte < 255) return 1ULL << (byte - 191);
    std::uint64_t word = 0;
    for (int i = 0; i < 8; ++i) word = word << 8 | next();
    return word;
  }

 private:
  std::span<const std::uint8_t> bytes_;
  std::vector<std::uint64_t> answers_{0};
};

void send_next(Script& script, emulator::Emulator& emulator) {
  constexpr std::uint32_t kFirstRequest = 32;
  const std::uint32_t code = script.next(), who = script.next(), words = script.next() % 32, cut = script.next() % 8;
  std::vector<std::byte> body;
  const auto append = [&](protocol::Bytes bytes) { body.insert(body.end(), bytes.begin(), bytes.end()); };
  if (code >= kFirstRequest) append(protocol::bytes_of(protocol::ApiCall{code - kFirstRequest, {"cudaCall"}}));
  for (std::uint32_t i = 0; i < words; ++i) append(protocol::bytes_of(script.next_word()));
  if (words > 0) body.resize(body.size() - cut);
  emulator.handle({.code = code >= kFirstRequest ? protocol::Code::api_call : static_cast<protocol::Code>(code),
                   .thread = who % 4,
                   .site = who / 64,
                   .size = body.size()},
                  body);
  if (!emulator.over() && emulator.timeout()) emulator.handle_timeout();
  for (const emulator::Answer& answer : emulator.take_answers()) script.remember(answer.reply.value);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const timing::Profile profile = timing::load_profile(CUDALAB_PROFILE);
  const int shared = memfd_create("shared", 0);
  if (ftruncate(shared, protocol::kSharedFileBytes) != 0) std::abort();
  Script script({data, size});
  const Limits limits{
      .host_memory_bytes = 1 << 20, .device_memory_bytes = 1 << 20, .operations = 2000, .warp_instructions = 5000};
  emulator::Emulator emulator({.setup = {.limits = limits, .lab = script.next() % 2 == 1},
                               .ptx = {kPtx},
                               .profile = profile,
                               .locate =
                                   [](auto) {
                                     return emulator::CallSite{.at = {"program.cu", 1}};
                                   },
                               .processor_clock = [] { return 0.0; },
                               .shared_descriptor = shared});
  while (!script.is_over() && !emulator.over()) send_next(script, emulator);
  protocol::decode_report(encode(emulator.finish()));
  close(shared);
  return 0;
}
