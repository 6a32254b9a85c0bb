#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "framework/backends/gpu/loader/recorder.hpp"
#include "framework/protocol/plugin/loader.hpp"
#include "framework/sandbox/confine.hpp"
#include "framework/sandbox/descriptor.hpp"

namespace cudalab::gpu {

Library LoaderState::load_plugin() const {
  // The driver has opened its sockets by now. An uncontained program is the user's own, and is not restricted.
  if (std::getenv(kContainedVariable) != nullptr) sandbox::filter_own_system_calls();
  report.summary.stage = Stage::in_first_call;
  Library plugin(plugin_path);
  plugin.find<int (*)(void*)>("cudaFree")(nullptr);
  return plugin;
}

void LoaderState::check_last_error(const Library& plugin) {
  const int error = plugin.find<int (*)()>("cudaGetLastError")();
  if (error == CUDA_SUCCESS || error == CUDA_ERROR_NOT_READY) return;
  throw Error(fmt::format("error {} ({})", error, plugin.find<const char* (*)(int)>("cudaGetErrorString")(error)));
}

namespace {

/// A program may end by calling exit, so its time and timeline are completed in an exit handler.
[[noreturn]] void run_program(const LoaderState& loader, int argc, char** argv) {
  static const LoaderState& running = loader;
  static const Library plugin = loader.load_plugin();
  const auto program_main = plugin.find<int (*)(int, char**, char**)>("main");
  static const bool recorded = start_recording(loader, Prefetches::if_possible);
  if (recorded) restart_recording();
  static const Clock::time_point start = Clock::now();
  std::atexit([] {
    Summary& summary = running.report.summary;
    try {
      running.driver.wait_until_idle();
      summary.samples_ns[0] = std::chrono::nanoseconds(Clock::now() - start).count();
      summary.sample_count = 1;
      if (recorded) finish_recording();
      summary.stage = Stage::finished;
      LoaderState::check_last_error(plugin);
    } catch (const Error& error) {
      summary.failure.set(error.what());
    }
  });
  std::exit(program_main(argc, argv, environ));
}

RunReport& map_run_report() {
  const sandbox::Descriptor file(kReportFile);
  void* memory = mmap(nullptr, sizeof(RunReport), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  sandbox::checked(memory == MAP_FAILED ? -1 : 0, "map the report");
  return *static_cast<RunReport*>(memory);
}

int print_card() try {
  const CardReport card = Driver().describe_card();
  std::fwrite(&card, sizeof card, 1, stdout);
  return EXIT_SUCCESS;
} catch (const Error& error) {
  fmt::print(stderr, "NVIDIA's driver reported {}", error.what());
  return EXIT_FAILURE;
}

int run(int argc, char** argv) {
  constexpr int kOwnWords = 4;
  RunReport& report = map_run_report();
  try {
    LoaderState loader{report, Driver(), argv[2], argv[3]};
    loader.driver.open_context();
    if (argv[1] == protocol::kLabMode) run_lab(loader);
    run_program(loader, argc - kOwnWords, argv + kOwnWords);
  } catch (const Error& error) {  // The student's own exceptions are not caught, and end the process as usual.
    report.summary.failure.set(error.what());
    std::fflush(nullptr);
    _exit(EXIT_FAILURE);
  }
}

}  // namespace
}  // namespace cudalab::gpu

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace cudalab::gpu;
  if (argc == 2 && argv[1] == kDetectMode) return print_card();
  if (argc > 4) return run(argc, argv);
  std::fputs("only cudalab starts this program\n", stderr);
  return EXIT_FAILURE;
}
