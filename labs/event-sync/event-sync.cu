// Make one stream wait for another with an event, and measure the time. README.md explains the lab.

__global__ void add_value(int* data, int n, int value) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] += value;
}

float solve(int* data, int n, int value, void (*host_work)()) {
  // TODO: allocate device memory. Create a copy stream, a compute stream and your events.

  // TODO: record the start event, and upload data on the copy stream.

  // TODO: make the compute stream wait for the upload. Then launch add_value, download, and record the stop event.

  // TODO: call host_work() until the stop event has completed.

  // TODO: release everything, and return the time between the start event and the stop event.
  return 0.0f;
}
