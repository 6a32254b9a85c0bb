// Mistakes in the use of host memory. Each scenario is right unless it gets a second argument.
#include <malloc.h>

#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "scenarios.h"

constexpr int kCount = 64;
constexpr size_t kBytes = kCount * sizeof(int);
int sink;

struct DeviceArray {
  DeviceArray() { cudaMalloc(&data, kBytes); }
  ~DeviceArray() { cudaFree(data); }
  int* data;
};

SCENARIO(write_past_malloc) {
  auto* values = static_cast<int*>(std::malloc(racy ? kCount : kBytes));
  for (int i = 0; i < kCount; ++i) values[i] = i;  // at: write_past_malloc
  std::free(values);
}

SCENARIO(read_past_vector) {
  const std::vector<int> values(kCount);
  for (int i = 0; i < kCount + racy; ++i) sink += values[i];  // at: read_past_vector
}

SCENARIO(read_before_new) {
  const int* values = new int[kCount]();
  sink = values[-racy];  // at: read_before_new
  delete[] values;
}

// Each writes so far past the block that it would destroy the heap.
SCENARIO(strncpy_past_malloc) {
  char* text = static_cast<char*>(std::malloc(8));
  std::strncpy(text, "a", racy ? 1 << 24 : 8);  // at: strncpy_past_malloc
  sink = text[0];
  std::free(text);
}

SCENARIO(strcat_past_malloc) {
  std::vector<char> tail(racy ? 1 << 22 : 8, 'a');
  tail.back() = '\0';
  char* text = static_cast<char*>(std::calloc(8, 1));
  std::strcat(text, tail.data());  // at: strcat_past_malloc
  sink = text[0];
  std::free(text);
}

SCENARIO(strncat_past_malloc) {
  const std::vector<char> tail(1 << 22, 'a');
  char* text = static_cast<char*>(std::calloc(8, 1));
  std::strncat(text, tail.data(), racy ? tail.size() : 7);  // at: strncat_past_malloc
  sink = text[0];
  std::free(text);
}

SCENARIO(memset_past_aligned) {
  void* block = std::aligned_alloc(256, 512);
  EXPECT(reinterpret_cast<size_t>(block) % 256 == 0 && malloc_usable_size(block) == 512);
  std::memset(block, 0, 512 + racy);  // at: memset_past_aligned
  std::free(block);
}

SCENARIO(read_after_growth) {
  std::vector<int> values(kCount);
  const int* first = values.data();
  if (racy) values.resize(100 * kCount);
  sink = *first;  // at: read_after_growth
}

SCENARIO(read_after_realloc) {
  auto* old = static_cast<int*>(std::calloc(kCount, sizeof(int)));
  old[5] = 7;
  auto* grown = static_cast<int*>(std::realloc(old, 2 * kBytes));
  EXPECT((racy ? old : grown)[5] == 7);  // at: read_after_realloc
  std::free(grown);
}

SCENARIO(rows_past_block) {
  DeviceArray device;
  std::vector<char> rows(7 * 32 + 16 - racy);
  cudaMemcpy2D(device.data, 16, rows.data(), 32, 16, 8, cudaMemcpyHostToDevice);  // at: rows_past_block
}

SCENARIO(copy_past_global) {
  static int values[kCount - 1];
  DeviceArray device;
  cudaMemcpy(device.data, values, racy ? kBytes : sizeof values, cudaMemcpyHostToDevice);  // at: copy_past_global
}

SCENARIO(copy_past_local) {
  DeviceArray device;
  cudaMemset(device.data, 0, kBytes);
  int values[4];
  cudaMemcpy(values, device.data, racy ? kBytes : sizeof values, cudaMemcpyDeviceToHost);  // at: copy_past_local
}

SCENARIO(upload_of_freed) {
  DeviceArray device;
  void* block = std::calloc(1, kBytes);
  if (racy) std::free(block);
  cudaMemcpyAsync(device.data, block, kBytes, cudaMemcpyHostToDevice);  // at: upload_of_freed
  cudaDeviceSynchronize();
}

// `record` makes the copy, and `between` runs before the graph is launched.
template <class Record, class Between>
void capture_and_launch(Record record, Between between) {
  DeviceArray device;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  cudaStreamCreate(&stream);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  record(device.data, stream);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&exec, graph, 0);
  between();
  cudaGraphLaunch(exec, stream);
  cudaStreamSynchronize(stream);
  cudaGraphExecDestroy(exec);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

SCENARIO(graph_of_dead_vector) {
  const std::vector<int> kept(kCount);
  const auto record = [&](int* device, cudaStream_t stream) {
    const std::vector<int> dying(kCount);
    cudaMemcpyAsync(device, (racy ? dying : kept).data(), kBytes, cudaMemcpyDefault, stream);  // at: graph_of_dead_vector
  };
  // Enough to push the dead block out of the quarantine.
  capture_and_launch(record, [] {
    for (int i = 0; i < 20000; ++i) std::free(std::malloc(kBytes));
  });
}

SCENARIO(graph_not_waited_for) {
  DeviceArray device;
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t exec;
  cudaGraphCreate(&graph, 0);
  {
    const std::vector<int> values(kCount);
    cudaGraphAddMemcpyNode1D(&node, graph, nullptr, 0, device.data, values.data(), kBytes, cudaMemcpyDefault);  // at: graph_not_waited_for
    cudaGraphInstantiate(&exec, graph, 0);
    cudaGraphLaunch(exec, 0);
    cudaGraphExecDestroy(exec);
    if (!racy) cudaDeviceSynchronize();
  }
  cudaGraphDestroy(graph);
}

SCENARIO(graph_of_dead_local) {
  const int kept[kCount] = {sink};
  const auto record = [&](int* device, cudaStream_t stream) {
    const int dying[kCount] = {sink};
    cudaMemcpyAsync(device, racy ? dying : kept, kBytes, cudaMemcpyDefault, stream);  // at: graph_of_dead_local
  };
  capture_and_launch(record, [] {});
}

__constant__ int taps[3];
__constant__ const int kFixed[2] = {0, 0};
__device__ int total;
__global__ void add_taps() { total = taps[0] + taps[2] + kFixed[threadIdx.x]; }

SCENARIO(assigns_constant) {
  for (int i = 0; i < 3; ++i) taps[i] = i + kFixed[sink];  // at: assigns_constant
  if (!racy) cudaMemcpyToSymbol(taps, taps, sizeof taps);
  add_taps<<<1, 1>>>();
  cudaDeviceSynchronize();
}

SCENARIO(reads_device_variable) {
  add_taps<<<1, 1>>>();
  cudaDeviceSynchronize();
  if (!racy) cudaMemcpyFromSymbol(&total, total, sizeof total);
  sink = total;  // at: reads_device_variable
}

// Only the first half of `host` gets written bytes.
void download_half_written(int* host) {
  DeviceArray device;
  cudaMemset(device.data, 0, kBytes / 2);
  cudaMemcpy(host, device.data, kBytes, cudaMemcpyDeviceToHost);
}

SCENARIO(reads_unwritten) {
  int values[kCount];
  download_half_written(values);
  for (int i = 0; i < (racy ? kCount : kCount / 2); ++i) sink += values[i];  // at: reads_unwritten
}

SCENARIO(reads_unwritten_pinned) {
  int* values;
  cudaMallocHost(&values, kBytes);
  download_half_written(values);
  if (!racy) values[40] = 0;
  sink = values[40];  // at: reads_unwritten_pinned
  cudaFreeHost(values);
}

SCENARIO(reads_unwritten_copy) {
  std::vector<int> values(kCount);
  download_half_written(values.data());
  std::vector<int> copy = values;
  if (!racy) std::sscanf("5", "%d", &copy[40]);
  sink = copy[40];  // at: reads_unwritten_copy
}

SCENARIO(reads_unwritten_round_trip) {
  std::vector<int> values(kCount), back(kCount);
  download_half_written(values.data());
  DeviceArray device;
  cudaMemcpy(device.data, values.data(), kBytes, cudaMemcpyHostToDevice);
  cudaMemcpy(back.data(), device.data, kBytes, cudaMemcpyDeviceToHost);
  sink = back[racy ? 40 : 4];  // at: reads_unwritten_round_trip
}

__global__ void count_positive(const int* values, int* count) {
  if (values[threadIdx.x] > 0) atomicAdd(count, 1);
}

// None of these writes is instrumented.
void write_unseen(int* values, int value, bool leave_last_two) {
  std::sscanf(std::to_string(value).c_str(), "%d", &values[32]);
  std::istringstream(std::to_string(value)) >> values[33];
  for (int i = 34; i < kCount - 2 * leave_last_two; i += 2)
    *reinterpret_cast<int2*>(values + i) = make_int2(value, value);
}

SCENARIO(unseen_zeros) {
  std::vector<int> values(kCount);
  download_half_written(values.data());
  write_unseen(values.data(), 0, racy);
  for (int i = 0; i < kCount; ++i) EXPECT(values[i] == 0);  // at: unseen_zeros
}

SCENARIO(unseen_writes_to_pinned) {
  int* values;
  cudaMallocHost(&values, kBytes);
  DeviceArray device, count;
  cudaMemset(count.data, 0, sizeof(int));
  for (const int value : {0, 7}) {
    for (int* input : {device.data, values}) {
      download_half_written(values);
      write_unseen(values, value, racy && value == 7 && input == values);
      if (input != values) cudaMemcpy(input, values, kBytes, cudaMemcpyHostToDevice);
      count_positive<<<1, kCount>>>(input, count.data);
      cudaDeviceSynchronize();
    }
  }
  cudaFreeHost(values);
}

SCENARIO(copies_struct) {
  struct List {
    int items[kCount / 4];
  } lists[4];
  download_half_written(lists[0].items);
  lists[2].items[0] = 1;
  const List copy = lists[racy ? 3 : 2];  // at: copies_struct
  sink = copy.items[0];
}

// These elements are copied one by one, and not with memmove.
SCENARIO(copies_elements) {
  std::vector<std::pair<int, int>> pairs(kCount / 2);
  download_half_written(&pairs[0].first);
  const auto copy = pairs;
  if (racy) sink = pairs.back().first;  // at: copies_elements
  pairs.push_back(copy.front());
}

void download_to_variable_length_array(int count) {
  int values[count];
  download_half_written(values);
}

// snprintf writes zeros here without our seeing it, where an earlier function had unwritten zeros.
SCENARIO(stack_is_used_again) {
  const auto work = [] {
    download_to_variable_length_array(kCount);
    [] {
      char text[1024];
      for (char& letter : text) std::snprintf(&letter, 1, "%s", "");
      for (const char& letter : text) sink += letter;
    }();
  };
  work();
  std::thread(work).join();
}

__global__ void offer(int* best) { atomicMax_system(best, threadIdx.x); }

SCENARIO(compare_and_swap) {
  int* best;
  cudaMallocManaged(&best, sizeof *best);
  *best = 0;
  offer<<<1, 32>>>(best);
  if (racy) sink = *best;  // at: compare_and_swap
  for (int value = 0; value < 50; ++value) {
    int guess;
    do guess = *best;
    while (__sync_val_compare_and_swap(best, guess, guess > value ? guess : value) != guess);
  }
  cudaDeviceSynchronize();
  cudaFree(best);
}

int main(int count, char** words) { return run_scenario(count, words); }
