#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <string>

/// Keeps the cache small by deleting the files that were least recently used. A file's date is its last use.
///
/// A file that a running cudalab has used is never deleted. Each file name hashes to one byte of a lock file. A process
/// that uses the file holds a read lock on that byte until it ends, and the trimmer deletes a file only while it holds
/// the write lock. These are open file description locks, so they work between threads too, and the operating system
/// releases them when a process is killed.
namespace cudalab::compile {

struct CacheLimits {
  std::uint64_t bytes = 1ULL << 30;
  std::chrono::days unused_for{30};
};

/// The defaults, with the size from CUDALAB_CACHE_MIB if that is set. Throws Error if it is not a whole number.
CacheLimits configured_cache_limits();

/// Holds the entries and the artifacts.
std::filesystem::path builds_folder();

/// Call this before reading or writing a file of builds_folder(). It makes that folder if it is missing.
void mark_in_use(const std::string& name);

/// Deletes only regular files that have the kind of name that cudalab gives, in cudalab's own folders of the cache.
/// A file that cannot be deleted is left where it is.
void trim_cache(const CacheLimits& limits);

}  // namespace cudalab::compile
