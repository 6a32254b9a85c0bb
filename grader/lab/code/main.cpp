// cudalab-lab-code runs a lab's reference.cpp and hooks.cpp, so that cudalab can report a crash or an endless loop
// in them.
//
//     cudalab-lab-code LIBRARY call|hook JOB ANSWER
//     cudalab-lab-code LIBRARY main ARGUMENT...

#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "framework/protocol/plugin/call.hpp"
#include "grader/lab/code/entries.hpp"
#include "grader/lab/code/job.hpp"

namespace cudalab::lab::code {
namespace {

template <class Entry>
Entry find_entry(const char* library, std::string_view name) {
  void* const handle = dlopen(library, RTLD_NOW);
  void* const entry = handle != nullptr ? dlsym(handle, std::string(name).c_str()) : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Entry>(entry);
}

CallJob call_reference(const char* library, CallJob job) {
  const auto entry = find_entry<protocol::Entry>(library, protocol::kEntryName);
  void (*do_nothing)() = [] {};
  std::vector<void*> arrays(job.arguments.size()), values(job.arguments.size());
  for (std::size_t i = 0; i < job.arguments.size(); ++i) {
    Argument& argument = job.arguments[i];
    argument.bytes.resize(argument.size);
    values[i] = argument.bytes.data();
    if (argument.kind == protocol::ArgumentKind::array) {
      arrays[i] = protocol::guarded_copy(std::exchange(argument.bytes, {}));
      values[i] = &arrays[i];
    }
    if (argument.kind == protocol::ArgumentKind::function) values[i] = &do_nothing;
  }
  const auto start = std::chrono::steady_clock::now();
  entry(values.data(), job.result.data());
  job.milliseconds = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  for (std::size_t i = 0; i < job.arguments.size(); ++i) {
    const auto* const array = static_cast<const std::byte*>(arrays[i]);
    if (Argument& argument = job.arguments[i]; argument.is_output) argument.bytes.assign(array, array + argument.size);
  }
  return job;
}

HookJob call_hook(const char* library, HookJob job) {
  find_entry<HookEntry>(library, kHookEntryName)(job.name, job.test, job.run, job.verdict);
  job.run = {};
  return job;
}

int serve(int count, char** arguments) {
  const std::string_view task = count > 2 ? arguments[2] : "";
  if (task == "main") return find_entry<MainEntry>(arguments[1], kMainEntryName)(count - 2, arguments + 2);
  if (task == "call" && count == 5) {
    write_job(arguments[4], call_reference(arguments[1], read_job<CallJob>(arguments[3])));
  } else if (task == "hook" && count == 5) {
    write_job(arguments[4], call_hook(arguments[1], read_job<HookJob>(arguments[3])));
  } else {
    throw std::invalid_argument("this program is a part of cudalab, which starts it");
  }
  return 0;
}

}  // namespace
}  // namespace cudalab::lab::code

int main(int count, char** arguments) {
  try {
    return cudalab::lab::code::serve(count, arguments);
  } catch (const std::exception& problem) {
    std::fprintf(stderr, "%s\n", problem.what());
    return 1;
  }
}
