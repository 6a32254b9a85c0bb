#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "framework/memory/allocation.hpp"

namespace cudalab::memory {

/// Lets several threads write allocations at once, and can then put everything back as it was.
///
/// The first thread that is about to write a page copies it, with its written bits. Equal pages in a row, as after
/// a cudaMemset, share one copy, and a page that nothing has ever written needs none. From an allocation's first write
/// until `commit` or `roll_back`, the log sets its written bits, and the allocation's count of unwritten bytes stands
/// still.
///
/// Host code may be writing other bytes of a page of pinned or managed memory. So there the log also notes which bytes
/// were stored, and puts back only those.
class UndoLog {
  static constexpr std::uint64_t kPageBytes = 4096;
  static constexpr std::uint64_t kPageWords = kPageBytes / 64;  ///< In a bitmap.

  struct Page {
    const std::byte* data = nullptr;
    const std::uint64_t* written = nullptr;  ///< Null if the whole allocation was written.
    std::uint64_t* stored = nullptr;         ///< Null unless the host can write the page too.
  };
  /// For each page of an allocation: null, a copy or `being_saved`. Threads access it atomically.
  using PageTable = std::unique_ptr<Page*, Free>;

 public:
  /// One thread's way to write.
  class alignas(64) Writer {
   public:
    explicit Writer(UndoLog& log) : log_(log) {}

    /// Call it before the bytes change. They then count as written.
    void will_write(Allocation& allocation, std::span<const ByteRange> ranges);

   private:
    friend class UndoLog;
    struct Target {
      Allocation* allocation = nullptr;
      Page** pages = nullptr;
      std::uint64_t newly_written = 0;
      std::vector<std::uint64_t> saved_pages;
    };

    Target& target_for(Allocation& allocation);
    Page* save(Target& target, std::uint64_t number);
    void fill(Page& copy, const Allocation& allocation, std::uint64_t start);
    void make_room();
    template <class Element>
    Element* take(std::size_t count);
    void clear();

    UndoLog& log_;
    std::map<const Allocation*, Target> targets_;
    std::array<Target*, 8> recent_{};  ///< By the buffer's id.
    std::deque<Page> copies_;
    const std::byte* last_data_ = kZeros.data();
    std::vector<std::unique_ptr<std::byte, Free>> slabs_;
    std::size_t bytes_used_ = 0;  ///< Of all slabs, as if they were one.
  };

  /// Makes sure that there are this many writers. No thread may be writing, as for the next two functions.
  void add_writers(std::size_t count);
  void commit();
  void roll_back();
  Writer& writer(std::size_t index) { return writers_[index]; }

 private:
  Page** table_for(Allocation& allocation);
  static void restore(Allocation& allocation, std::uint64_t number, const Page* page);
  void clear();

  static constexpr std::array<std::byte, kPageBytes> kZeros{};
  static constexpr std::array<std::uint64_t, kPageWords> kNoBits{};
  static Page being_saved;  ///< Only its address is used.

  std::mutex mutex_;
  std::map<Allocation*, PageTable> tables_;
  std::deque<Writer> writers_;
};

}  // namespace cudalab::memory
