// The differential fuzzer: the SIMD scheduler must give the bytes that the unoptimised coroutine scheduler gives.
//
// Kernels run in a child process, many to a child, so that a crash or a hang is a failure to shrink like any other.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "arena.h"
#include "compiler/command_line.h"
#include "support/files.h"

namespace heddle::fuzz {
namespace {

constexpr char kUsage[] = R"(usage: fuzz-schedulers [FLAG...]
  --seed=N          the first kernel (default: 1)
  --count=N         how many kernels (default: 100)
  --every-variant   try each kernel under every ISA, specialised and generic (default: one of those, by its seed)
  --scheduler=KIND  what to compare with the oracle: simd (default), auto or coroutine
  --tier=TIER       tuned, quick or mixed alone (default: the first two, and now and then the third)
  --save=FOLDER     where shrunken failing kernels go (default: .)
  --keep-going      do not stop at the first failure
  --no-shrink       save failing kernels as they are
  --print           print the kernels instead of running them
)";

constexpr unsigned kSecondsForAKernel = 60;

struct Settings {
  uint64_t seed = 1, count = 100;
  std::string scheduler = "simd", folder = ".", tier;
  bool every_variant = false, keep_going = false, shrink = true, print = false;
};

enum Verdict : int { kAgreed, kRefused = 10, kDiffered, kFailed, kOracleFailed, kCrashed };

/// Shared with the child, and so still there if it dies.
struct Progress {
  uint64_t seed;
  size_t variant;
  uint64_t compared, refused;
};

std::string joined(const std::array<uint32_t, 3>& shape) {
  return std::to_string(shape[0]) + "," + std::to_string(shape[1]) + "," + std::to_string(shape[2]);
}

class Fuzzer {
 public:
  explicit Fuzzer(Settings settings) : settings_(std::move(settings)) {}

  bool run() {
    uint64_t end = settings_.seed + settings_.count, failures = 0;
    for (progress_.seed = settings_.seed; progress_.seed < end; ++progress_.seed) {
      Verdict verdict = in_child([&] { return check_until(end); });
      if (verdict == kAgreed) break;
      ++failures;
      save_failure(verdict);
      if (!settings_.keep_going) break;
    }
    std::printf("%" PRIu64 " comparisons agreed, %" PRIu64 " were refused by the SIMD scheduler, %" PRIu64 " failed\n",
                progress_.compared, progress_.refused, failures);
    return failures == 0 && progress_.compared > progress_.refused;
  }

 private:
  std::vector<Variant> variants_of(const Program& program, uint64_t seed) const {
    bool flat = program.block[1] == 1 && program.block[2] == 1;
    std::array<uint32_t, 3> generic = {0, flat, flat};
    std::vector<Variant> variants;
    for (const std::string& isa : isas_)
      for (const auto& block : {program.block, generic}) variants.push_back({settings_.scheduler, isa, block});
    // Most launches are specialised, so most kernels are.
    if (!settings_.every_variant) variants = {variants[seed % isas_.size() * 2 + (seed / isas_.size() % 4 == 0)]};
    std::vector<std::string> tiers = {"tuned", "quick"};
    if (settings_.every_variant || seed % 5 == 0) tiers.emplace_back("mixed");
    if (!settings_.tier.empty()) tiers = {settings_.tier};
    std::vector<Variant> in_each_tier;
    for (const Variant& variant : variants)
      for (const std::string& tier : tiers) in_each_tier.emplace_back(variant).tier = tier;
    return in_each_tier;
  }

  Verdict check_until(uint64_t end) {
    for (; progress_.seed < end; ++progress_.seed) {
      Program program = generate(progress_.seed);
      std::vector<Variant> variants = variants_of(program, progress_.seed);
      progress_.variant = 0;
      alarm(kSecondsForAKernel);
      Result<std::string> expected = run_oracle(program);
      for (; progress_.variant < variants.size(); ++progress_.variant) {
        Verdict verdict = compare(program, variants[progress_.variant], expected);
        if (verdict != kAgreed && verdict != kRefused) return verdict;
        ++(verdict == kAgreed ? progress_.compared : progress_.refused);
      }
    }
    return kAgreed;
  }

  Result<std::string> run_oracle(const Program& program) {
    return arena_.run(program, {.scheduler = "coroutine", .isa = isas_.front(), .unoptimised = true});
  }

  Verdict compare(const Program& program, const Variant& variant, const Result<std::string>& expected) {
    auto report = [&](Verdict verdict, const std::string& what) {
      std::fprintf(stderr, "seed %" PRIu64 ": %s\n", progress_.seed, what.substr(0, 1000).c_str());
      return verdict;
    };
    if (!expected.ok()) return report(kOracleFailed, "the oracle failed: " + expected.status().message());
    Result<std::string> actual = arena_.run(program, variant);
    if (std::string why = actual.status().message(); !actual.ok())
      return report(why.find("SIMD scheduler cannot run") == std::string::npos ? kFailed : kRefused, why);
    size_t offset = std::ranges::mismatch(*expected, *actual).in1 - expected->begin();
    if (offset == expected->size()) return kAgreed;
    auto word = [&](const std::string& bytes) {
      uint32_t value = 0;
      std::memcpy(&value, &bytes[offset / 4 * 4], 4);
      return std::to_string(value);
    };
    return report(kDiffered, "the word at byte " + std::to_string(offset / 4 * 4) + " of the output is " +
                                 word(*actual) + ", not " + word(*expected));
  }

  void save_failure(Verdict verdict) {
    Program program = generate(progress_.seed);
    Variant variant = variants_of(program, progress_.seed)[progress_.variant];
    auto retry = [&](const Program& candidate, bool quietly) {
      return in_child([&] {
        if (quietly) close(STDERR_FILENO);
        alarm(kSecondsForAKernel / 10);
        return compare(candidate, variant, run_oracle(candidate));
      });
    };
    if (settings_.shrink) {
      program = shrink(program, [&](const Program& candidate) { return retry(candidate, true) == verdict; });
      retry(program, false);
    }
    std::string path = settings_.folder + "/seed-" + std::to_string(progress_.seed) + ".ptx";
    std::string flags = "--scheduler=" + variant.scheduler + " --isa=" + variant.isa +
                        " --block=" + joined(variant.block) + " --tier=" + variant.tier;
    std::string heading = "// heddle-opt " + flags + "\n// grid " + joined(program.grid) + ", block " +
                          joined(program.block) + ", first " + std::to_string(program.scalars[0]) + ", second " +
                          std::to_string(program.scalars[1]) + "\n";
    Status saved = write_file_atomically(path, heading + program.ptx());
    std::printf("seed %" PRIu64 " %s with %s: %s\n", progress_.seed, verdict == kCrashed ? "crashed or hung" : "failed",
                flags.c_str(), saved.ok() ? path.c_str() : saved.message().c_str());
  }

  static Verdict in_child(const std::function<Verdict()>& action) {
    std::fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      _exit(action());
    }
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? static_cast<Verdict>(WEXITSTATUS(status)) : kCrashed;
  }

  Settings settings_;
  std::vector<std::string> isas_ = runnable_isas();
  Arena arena_;
  Progress& progress_ = *static_cast<Progress*>(
      mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

std::optional<Settings> parse_settings(std::span<char*> arguments) {
  using compiler::flag_value;
  Settings settings;
  for (std::string_view argument : arguments) {
    if (auto seed = flag_value(argument, "--seed="))
      settings.seed = std::strtoull(seed->begin(), nullptr, 10);
    else if (auto count = flag_value(argument, "--count="))
      settings.count = std::strtoull(count->begin(), nullptr, 10);
    else if (auto scheduler = flag_value(argument, "--scheduler="))
      settings.scheduler = *scheduler;
    else if (auto tier = flag_value(argument, "--tier="))
      settings.tier = *tier;
    else if (auto folder = flag_value(argument, "--save="))
      settings.folder = *folder;
    else if (argument == "--every-variant")
      settings.every_variant = true;
    else if (argument == "--keep-going")
      settings.keep_going = true;
    else if (argument == "--no-shrink")
      settings.shrink = false;
    else if (argument == "--print")
      settings.print = true;
    else
      return std::nullopt;
  }
  return settings;
}

}  // namespace
}  // namespace heddle::fuzz

int main(int argc, char** argv) {
  using namespace heddle::fuzz;
  std::optional<Settings> settings = parse_settings({argv + 1, argv + argc});
  heddle::Status isa = heddle::cpu::vector_isa_name().status();
  if (!settings || !isa.ok()) {
    std::fprintf(stderr, "%s\n", settings ? isa.message().c_str() : kUsage);
    return 2;
  }
  if (!settings->print) return Fuzzer(*settings).run() ? 0 : 1;
  for (uint64_t i = 0; i < settings->count; ++i) std::fputs(generate(settings->seed + i).ptx().c_str(), stdout);
}
