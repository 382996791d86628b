#include "arena.h"

#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <random>

namespace heddle::fuzz {
namespace {

constexpr int64_t kGiB = int64_t{1} << 30;
constexpr int64_t kMemoryOffset = 0x1234'5600'0000;
constexpr size_t kMaxOutputBytes = 8 << 20;

void fill(std::byte* bytes, size_t count, uint32_t seed) {
  std::minstd_rand random(seed);
  for (size_t i = 0; i < count; ++i) bytes[i] = std::byte(random() >> 8);
}

std::byte* open_window(std::byte* start, size_t bytes) {
  if (mprotect(start, bytes, PROT_READ | PROT_WRITE) != 0) {
    std::perror("cannot map the fuzzer's memory");
    std::exit(2);
  }
  return start;
}

}  // namespace

Arena::Arena() {
  auto* base =
      static_cast<std::byte*>(mmap(nullptr, 28 * kGiB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  output_end_ = open_window(base + kGiB / 2, kMaxOutputBytes) + kMaxOutputBytes;
  input_ = open_window(base + kGiB, kInputBytes);
  fill(input_, kInputBytes, 1);
  auto* permutation = reinterpret_cast<uint32_t*>(input_);
  for (uint32_t i = 0; i < kMaxThreads; ++i)
    permutation[i] = ((i * 1237 + 99) ^ (i * 1237 + 99) % kMaxThreads >> 5) % kMaxThreads;
  far_ = base + 10 * kGiB;
  for (int64_t centre : {-8, -2, 0, 2, 4, 8, 16})
    fill(open_window(far_ + centre * kGiB - kFarWindowBytes, 2 * kFarWindowBytes), 2 * kFarWindowBytes, 100 + centre);
}

Result<std::string> Arena::run(const Program& program, const Variant& variant) {
  std::byte* output = output_end_ - program.output_bytes;
  fill(output, program.output_bytes, 2);
  auto device = [](const std::byte* bytes) { return reinterpret_cast<uint64_t>(bytes) - kMemoryOffset; };
  struct alignas(64) {
    uint64_t input, output, far;
    std::array<uint32_t, 2> scalars;
  } parameters{device(input_), device(output), device(far_), program.scalars};
  HEDDLE_TRY(run_variant(program.ptx(), variant,
                         {.memory_offset = kMemoryOffset,
                          .parameters = std::as_bytes(std::span(&parameters, 1)),
                          .grid = program.grid,
                          .block = program.block,
                          .dynamic_shared_bytes = program.shared_bytes,
                          .workers = cpu::worker_count(),
                          .sm_count = cpu::worker_count()}));
  return std::string(reinterpret_cast<const char*>(output), program.output_bytes);
}

}  // namespace heddle::fuzz
