// The smoke kernels. Each takes (input, output, count), and src/smoke/kernels.cpp computes the same on the CPU.
// They include no header and use inline PTX, so that the NVRTC of CUDA 10.0 compiles them as well as today's nvcc.

static __device__ int position() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void arithmetic(const float* input, float* output, int count) {
    if (position() < count) output[position()] = input[position()] * 3 + 1;
}

extern "C" __global__ void reduction(const float* input, float* output, int count) {
    __shared__ float sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    if (position() < count) atomicAdd(&sum, input[position()]);
    __syncthreads();
    if (threadIdx.x == 0) atomicAdd(output, sum);
}

#if __CUDA_ARCH__ >= 600
static __device__ unsigned short to_half(float value) {
    unsigned short half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half) : "f"(value));
    return half;
}

extern "C" __global__ void half_precision(const float* input, float* output, int count) {
    if (position() >= count) return;
    unsigned short half;
    asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(half) : "h"(to_half(input[position()])), "h"(to_half(2)), "h"(to_half(1)));
    asm("cvt.f32.f16 %0, %1;" : "=f"(output[position()]) : "h"(half));
}
#endif

#if __CUDA_ARCH__ >= 700
// One warp multiplies the 16 by 16 matrices at input[0] and input[256].
extern "C" __global__ void tensor_cores(const float* input, float* output, int) {
    __shared__ __align__(32) unsigned short halves[512];
    if (position() >= 32) return;
    for (int i = threadIdx.x; i < 512; i += 32) halves[i] = to_half(input[i]);
    asm volatile(
        "{ .reg .b32 a<8>, b<8>; .reg .f32 c<8>, zero;\n"
        "bar.warp.sync 0xffffffff;\n"
        "mov.f32 zero, 0f00000000;\n"
        "wmma.load.a.sync.aligned.row.m16n16k16.f16 {a0, a1, a2, a3, a4, a5, a6, a7}, [%0], 16;\n"
        "wmma.load.b.sync.aligned.row.m16n16k16.f16 {b0, b1, b2, b3, b4, b5, b6, b7}, [%1], 16;\n"
        "wmma.mma.sync.aligned.row.row.m16n16k16.f32.f32 {c0, c1, c2, c3, c4, c5, c6, c7},\n"
        "  {a0, a1, a2, a3, a4, a5, a6, a7}, {b0, b1, b2, b3, b4, b5, b6, b7},\n"
        "  {zero, zero, zero, zero, zero, zero, zero, zero};\n"
        "wmma.store.d.sync.aligned.row.m16n16k16.f32 [%2], {c0, c1, c2, c3, c4, c5, c6, c7}, 16; }"
        :
        : "l"(halves), "l"(halves + 256), "l"(output)
        : "memory");
}
#endif
