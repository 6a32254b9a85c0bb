// Kernels that update a pitched image in place, and work on its padding as well as on its pixels.
#include <cstdio>
#include <vector>

// One thread for each word of a row. The last word reaches into the padding.
__global__ void negative_by_words(unsigned char* image, size_t pitch) {
    unsigned* row = reinterpret_cast<unsigned*>(image + blockIdx.x * pitch);
    row[threadIdx.x] = ~row[threadIdx.x];
}

// Treats whole rows, with their padding, as one flat array.
__global__ void halve(unsigned char* bytes) { bytes[blockIdx.x * blockDim.x + threadIdx.x] /= 2; }

int main() {
    const int width = 50, height = 20;
    std::vector<unsigned char> in(width * height), out(width * height);
    for (size_t i = 0; i < in.size(); i++) in[i] = i % 97;
    unsigned char* d_image;
    size_t pitch;
    cudaMallocPitch(&d_image, &pitch, width, height);
    cudaMemcpy2D(d_image, pitch, in.data(), width, width, height, cudaMemcpyHostToDevice);
    for (int y = 0; y < height; y += 2) halve<<<2, pitch>>>(d_image + y * pitch);
    negative_by_words<<<height, (width + 3) / 4>>>(d_image, pitch);
    cudaMemcpy2D(out.data(), width, d_image, pitch, width, height, cudaMemcpyDeviceToHost);
    cudaFree(d_image);
    int wrong = 0;
    for (size_t i = 0; i < in.size(); i++) wrong += out[i] != 255 - in[i] / 2;
    std::puts(wrong ? "FAIL" : "PASS");
}
