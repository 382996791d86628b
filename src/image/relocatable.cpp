// A unit is a `UnitHeader`, its code, and zeros to a multiple of 8. The code is:
//   version 1   the bitcode for one target
//   version 2   the list of code.h
#include "image/relocatable.h"

#include "image/bytes.h"

namespace heddle::image {
namespace {

constexpr std::string_view kUnitMagic = "HEDDLERC";
constexpr uint32_t kOneTargetVersion = 1, kNewestVersion = 2;
constexpr uint32_t kDebugFlag = 1;

struct UnitHeader {
  char magic[kUnitMagic.size()];
  uint32_t version, flags;
  char identifier[kIdentifierBytes];
  uint64_t code_bytes;
};

size_t padding_after(size_t bytes) { return -bytes % 8; }

}  // namespace

std::string write_unit(const Unit& unit) {
  bool has_one_target = unit.codes.size() == 1;
  std::string code = has_one_target ? unit.codes[0].text : write_codes(unit.codes);
  UnitHeader header{
      {}, has_one_target ? kOneTargetVersion : kNewestVersion, unit.debug ? kDebugFlag : 0, {}, code.size()};
  kUnitMagic.copy(header.magic, sizeof header.magic);
  unit.identifier.copy(header.identifier, kIdentifierBytes);
  return std::string(bytes_of(header)) + code + std::string(padding_after(code.size()), '\0');
}

Result<std::vector<Unit>> read_units(std::string_view section) {
  auto damaged = [] { return Status::error("its relocatable device code is damaged; compile it again"); };
  std::vector<Unit> units;
  for (ByteReader reader(section); !reader.at_end();) {
    auto header = reader.take<UnitHeader>();
    if (!bytes_of(header).starts_with(kUnitMagic)) return damaged();
    if (header.version > kNewestVersion)
      return Status::error("it was compiled by a newer Heddle; compile it again, or link with that one");
    std::string_view code = reader.take(header.code_bytes);
    reader.take(padding_after(code.size()));
    std::optional<std::vector<Code>> codes =
        header.version == kOneTargetVersion ? std::vector<Code>{{{}, std::string(code)}} : read_codes(code);
    if (reader.ran_out() || code.empty() || !codes) return damaged();
    units.push_back({{header.identifier, kIdentifierBytes}, std::move(*codes), (header.flags & kDebugFlag) != 0});
  }
  return units;
}

}  // namespace heddle::image
