#pragma once

#include <cstdint>
#include <ctime>

/// The program's clocks, which all read the modelled time of the calling thread.
namespace cudalab::host {

/// Without this call the calendar starts at the first moment of 2025, so that srand(time(0)) gives the same numbers in
/// every graded run. A program that runs among the user's files needs the real time, as it may name its files by it.
void start_calendar_at_real_time();

/// Times before zero or beyond about 146 years are cut to that span.
std::uint64_t nanoseconds_of(const timespec& time);
timespec timespec_of(std::uint64_t nanoseconds);

/// From now to a reading of any of the program's clocks; 0 when that has passed.
std::uint64_t nanoseconds_until(const timespec& time);

}  // namespace cudalab::host
