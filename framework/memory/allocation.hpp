#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <vector>

#include "framework/memory/unwritten_read.hpp"
#include "framework/trace/buffer.hpp"
#include "framework/trace/byte_set.hpp"

namespace cudalab::memory {

/// The deleter for what malloc and its relatives give.
struct Free {
  void operator()(void* pointer) const { std::free(pointer); }
};

/// A buffer's contents, and which of its bytes are unwritten. Ranges must lie inside the buffer.
///
/// A byte is unwritten until something stores a defined value in it. A copy or a kernel that stores an unwritten value
/// makes it unwritten again.
class Allocation {
 public:
  BufferId id = 0;
  Buffer buffer;
  std::byte* data = nullptr;  ///< Null once released.

  /// False for mapped memory, which always counts as written unless `track_unwritten` is called.
  bool tracks_unwritten() const { return written_bits_ != nullptr; }
  /// Starts to track mapped memory, with every byte written. The caller must then mark what the host writes.
  void track_unwritten();

  /// Changes whenever a copy, a fill or a library writes the buffer, and when a launch that wrote it ends. It says
  /// nothing about memory that the host can write too.
  std::uint64_t version() const { return version_; }
  /// For a change of the contents that does not come with `mark_written`.
  void note_change() { ++version_; }

  /// Whoever writes `data` must call this. It does nothing while an UndoLog holds the buffer, which then does the job.
  void mark_written(ByteRange range) {
    if (in_undo_log_) return;
    note_change();
    if (unwritten_count_ != 0) set_state(range, State::written);
  }
  /// `read` is given when a kernel made the bytes from unwritten values.
  void mark_unwritten(ByteRange range, const std::shared_ptr<UnwrittenRead>& read = nullptr);

  /// The unwritten bytes of `range`.
  ByteSet unwritten(ByteRange range) const;
  bool all_written() const { return unwritten_count_ == 0; }
  /// Bit i is set when byte `offset + i` is unwritten. The bytes must not straddle a multiple of 64.
  std::uint32_t unwritten_bits(std::uint64_t offset, unsigned width) const {
    if (unwritten_count_ == 0) return 0;
    return static_cast<std::uint32_t>((~written_bits_.get()[offset / 64] >> (offset % 64)) & ((1ULL << width) - 1));
  }
  /// Whether all bytes of `range` are unwritten, and have the same UnwrittenRead as the unwritten byte at `offset`, or
  /// like it none. False if the range goes beyond the buffer.
  bool is_unwritten_like(ByteRange range, std::uint64_t offset) const;
  /// The read behind the first byte of `range` that a kernel made from unwritten values. Null if there is no such byte.
  std::shared_ptr<UnwrittenRead> first_read(ByteRange range) const;

 private:
  friend class AddressSpace;
  friend class UndoLog;
  friend void copy(Allocation& to, std::uint64_t to_offset, const Allocation& from, ByteRange range);
  enum class State : std::uint8_t { unwritten, written };
  using ReadNumber = std::uint16_t;  ///< One more than an index into `reads_`, or 0 for none.
  bool acquire_storage();
  bool acquire_written_bits();
  void drop_storage();
  void set_state(ByteRange range, State state);
  ReadNumber number_of(const std::shared_ptr<UnwrittenRead>& read);

  std::unique_ptr<std::byte, Free> storage_;
  std::unique_ptr<std::uint64_t, Free> written_bits_;  ///< A bit for each byte.
  std::uint64_t unwritten_count_ = 0;
  std::uint64_t version_ = 0;
  bool in_undo_log_ = false;
  bool unwritten_is_zero_ = true;  ///< No byte has become unwritten again, so those in `storage_` were never touched.
  /// One for each byte, with a meaning only while the byte is unwritten. Null until the first read is recorded.
  std::unique_ptr<ReadNumber, Free> read_numbers_;
  std::vector<std::shared_ptr<UnwrittenRead>> reads_;
};

/// Copies bytes. Unwritten ones stay unwritten, and keep their UnwrittenRead. The ranges may overlap.
void copy(Allocation& to, std::uint64_t to_offset, const Allocation& from, ByteRange range);

}  // namespace cudalab::memory
