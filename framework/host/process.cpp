#include "framework/host/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#include "framework/host/connection/client.hpp"
#include "framework/host/connection/connection.hpp"
#include "framework/host/crashes.hpp"
#include "framework/host/endless_loops.hpp"
#include "framework/host/libc/clocks.hpp"
#include "framework/host/libc/heap.hpp"
#include "framework/host/tracking/host_thread.hpp"
#include "framework/memory/address_space.hpp"
#include "framework/protocol/host_commands.hpp"

namespace cudalab::host {
namespace {

Setting process_setting;
bool main_returned = false;

void reserve(ByteRange window) {
  void* wanted = reinterpret_cast<void*>(window.begin);
  if (mmap(wanted, window.size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != wanted) {
    stop(FindingKind::limit,
         "this machine does not let a process reserve the device's addresses\n"
         "lift the limit on virtual memory, with `ulimit -v unlimited`");
  }
}

void report_exit(int code, void* /*argument*/) {
  if (!connection().is_open()) return;
  const RuntimeScope scope;
  std::fflush(stdout);
  report_progress(this_thread());
  const protocol::Exit command{code & 0xff, main_returned};
  connection().ask_last({protocol::Exit::kCode, this_thread().id}, protocol::bytes_of(command));
}

/// A forked child is no part of the run: as on hardware, it has no device.
void leave_run() {
  track_heap(false);
  connection().abandon();
  thread_local_state.in_runtime = true;
}

}  // namespace

void start(const Setting& setting) {
  process_setting = setting;
  if (setting.real_calendar) start_calendar_at_real_time();
  fcntl(setting.socket, F_SETFD, FD_CLOEXEC);
  fcntl(setting.shared_file, F_SETFD, FD_CLOEXEC);
  connection().open(setting.socket);
  begin_thread(protocol::kMainThread);
  reserve(memory::kDeviceWindow);
  reserve(memory::kHostWindow);
  track_heap(true);
  catch_crashes();
  catch_endless_loops(setting.run_seconds);
  pthread_atfork(nullptr, nullptr, leave_run);
  on_exit(report_exit, nullptr);  // Registered before the program's destructors, so it runs after them.
}

const Setting& setting() { return process_setting; }

void note_return_from_main() { main_returned = true; }

int shared_memory_descriptor() { return process_setting.shared_file; }

}  // namespace cudalab::host
