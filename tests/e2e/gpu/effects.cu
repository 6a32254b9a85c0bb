// Has one effect of each kind on the working folder, and prints what it found there and on its input.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>

__global__ void twice(int* value) { *value *= 2; }

int main() {
  int count = 0, step = 0;
  std::ifstream("count") >> count;
  std::cin >> step;
  // Each run must find the files as they were at the start. An abort would be a finding.
  if (count != 20 || step != 1 || !std::filesystem::remove("deleted")) std::abort();
  std::filesystem::rename("old-name", "new-name");

  int* value = nullptr;
  cudaMallocManaged(&value, sizeof(int));  // Never freed, so that the emulator has something to find.
  *value = count + step;
  twice<<<1, 1>>>(value);
  cudaDeviceSynchronize();

  std::ofstream("count") << *value;
  std::ofstream("log", std::ios::app) << "program\n";
  if (std::system("cat count >> log") != 0) std::abort();
  std::ifstream("count") >> count;
  std::printf("%d\n", count);
  return count == 42 ? 0 : 1;
}
