// Each code is a `CodeHeader` and then its three parts, with no padding. Users keep these bytes.
#include "image/code.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdint>
#include <sstream>

#include "image/bytes.h"

namespace heddle::image {
namespace {

struct CodeHeader {
  uint16_t capability;
  Features features;
  uint8_t keeps_ptx, is_stand_in, reserved[3];
  std::array<uint16_t, 16> machines;  ///< Those that are not 0.
  uint64_t text_bytes, gpu_text_bytes;
  uint64_t hollow_kernel_bytes;  ///< Each name ends in a newline.
};

template <class Prefer>
const Code* most_preferred(const std::vector<Code>& codes, Prefer prefer) {
  const Code* best = nullptr;
  std::optional<Preference> greatest;
  for (const Code& code : codes) {
    std::optional<Preference> preference = prefer(code);
    if (preference <= greatest) continue;
    greatest = preference;
    best = &code;
  }
  return best;
}

}  // namespace

std::string write_codes(const std::vector<Code>& codes) {
  std::string bytes;
  for (const auto& [target, text, gpu_text, hollow_kernels] : codes) {
    std::string names;
    for (const std::string& name : hollow_kernels) names += name + '\n';
    CodeHeader header{uint16_t(target.capability),
                      target.features,
                      target.keeps_ptx,
                      target.is_stand_in,
                      {},
                      {},
                      text.size(),
                      gpu_text.size(),
                      names.size()};
    std::copy_n(target.machines.begin(), std::min(target.machines.size(), header.machines.size()),
                header.machines.begin());
    bytes.append(bytes_of(header)).append(text).append(gpu_text).append(names);
  }
  return bytes;
}

std::optional<std::vector<Code>> read_codes(std::string_view bytes) {
  std::vector<Code> codes;
  for (ByteReader reader(bytes); !reader.at_end();) {
    auto header = reader.take<CodeHeader>();
    Code& code = codes.emplace_back();
    code.target = {header.capability, header.features, header.keeps_ptx != 0, {}, header.is_stand_in != 0};
    code.target.machines.assign(header.machines.begin(), std::ranges::find(header.machines, 0));
    code.text = reader.take(header.text_bytes);
    code.gpu_text = reader.take(header.gpu_text_bytes);
    std::istringstream names{std::string(reader.take(header.hollow_kernel_bytes))};
    for (std::string name; std::getline(names, name);) code.hollow_kernels.push_back(name);
    if (reader.ran_out()) return std::nullopt;
  }
  if (std::ranges::all_of(codes, &std::string::empty, &Code::text)) return std::nullopt;
  return codes;
}

std::vector<Target> read_targets(std::string_view bytes) {
  std::vector<Target> targets;
  for (ByteReader reader(bytes); !reader.at_end() && !reader.ran_out();) {
    auto header = reader.take<CodeHeader>();
    if (header.text_bytes) targets.push_back({header.capability, header.features});
    reader.take(header.text_bytes + header.gpu_text_bytes + header.hollow_kernel_bytes);
  }
  return targets;
}

const Code* code_for_gpu(const std::vector<Code>& codes, int capability, bool even_if_missing) {
  return most_preferred(codes, [&](const Code& code) {
    bool serves = code.target.runs_on(capability) && (even_if_missing || !code.text.empty());
    return serves ? std::optional(gpu_preference(code.target, capability)) : std::nullopt;
  });
}

const Code& code_for_cpu(const std::vector<Code>& codes, int capability) {
  const Code* best = most_preferred(codes, [&](const Code& code) {
    return code.text.empty() ? std::nullopt : std::optional(cpu_preference(code.target, capability));
  });
  assert(best && "a list of codes has one with text");
  return *best;
}

}  // namespace heddle::image
