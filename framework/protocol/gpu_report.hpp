#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// What passes between cudalab and the process that uses the card:
//
//     cudalab-gpu-host detect
//     cudalab-gpu-host lab|program PLUGIN CUPTI_LIBRARY NAME [ARGUMENT...]
//
// The student's code runs in that process, so the report is plain numbers of a fixed size, and any value is safe.
namespace cudalab::gpu {

inline constexpr std::string_view kGpuLoader = "cudalab-gpu-host";
inline constexpr std::string_view kDetectMode = "detect";
inline constexpr int kReportFile = 62;
/// In the environment of a loader that is contained.
inline constexpr const char* kContainedVariable = "CUDALAB_CONTAINED";

template <std::size_t Size>
struct Text {
  std::array<char, Size> bytes;

  void set(std::string_view text) { bytes[text.copy(bytes.data(), Size - 1)] = '\0'; }
  std::string get() const {
    const std::string_view all(bytes.data(), Size);
    return std::string(all.substr(0, all.find('\0')));
  }
};

/// What `detect` prints.
struct CardReport {
  int compute_capability, copy_engines, multiprocessors;
  int driver_major;  ///< Of the newest CUDA that the driver runs.
  int count;         ///< Of the visible cards. The rest is about the first.
  Text<256> name, uuid;
  Text<4096> driver;
};

enum class Stage : std::uint32_t { setting_up, in_first_call, repeating, finished };

enum class ActivityKind : std::uint32_t { kernel, copy, fill, prefetch };
enum class MemoryType : std::uint32_t { device, pageable, pinned, managed };

struct Activity {
  ActivityKind kind;
  /// CUPTI's numbers, each rising in the order that they were made. It gives neither for a prefetch.
  std::uint32_t stream, call;
  std::uint32_t device;
  MemoryType from, to;
  std::int64_t start_ns, end_ns;  ///< From the call.
  std::uint64_t bytes;
  std::array<std::uint32_t, 3> grid, block;
  std::uint32_t shared_bytes;
  Text<1024> name;  ///< Mangled.
};

inline constexpr std::uint32_t kMostSamples = 21;
inline constexpr std::uint32_t kMostActivities = 100'000;

struct Summary {
  Stage stage;
  std::uint32_t sample_count, activity_count, default_stream;
  std::array<std::int64_t, kMostSamples> samples_ns;
  Text<512> failure;  ///< While setting up, why the card cannot be used; later, the CUDA error that ended the run.
  Text<512> time_note, timeline_note;
};

struct RunReport {
  Summary summary;
  std::array<Activity, kMostActivities> activities;
};

}  // namespace cudalab::gpu
