// An image is an `ImageHeader`, the home and a NUL, and the code and a NUL. The code is:
//   version 1   for one target: its PTX, and perhaps a NUL and its PTX for a GPU
//   version 2   the list of code.h
#include "image/image.h"

#include <cstring>

#include "image/bytes.h"

namespace heddle::image {
namespace {

constexpr std::string_view kImageMagic = "HEDDLEIM";
constexpr std::string_view kElfMagic = "\177ELF";
constexpr std::string_view kNvidiaFatbinMagic = "\x50\xed\x55\xba";
constexpr uint32_t kOneTargetVersion = 1, kNewestVersion = 2;
constexpr uint32_t kDebugFlag = 1;

struct ImageHeader {
  char magic[kImageMagic.size()];
  uint32_t version, flags;
  uint64_t home_bytes, code_bytes;
};

ImageHeader header_at(const void* start) {
  return ByteReader({static_cast<const char*>(start), sizeof(ImageHeader)}).take<ImageHeader>();
}

/// It stops at the first byte that differs, so it reads no further than a shorter text reaches.
bool starts_with(const void* start, std::string_view magic) {
  return std::strncmp(static_cast<const char*>(start), magic.data(), magic.size()) == 0;
}

Result<Image> read_container(std::string_view bytes) {
  ByteReader reader(bytes);
  auto header = reader.take<ImageHeader>();
  if (header.version > kNewestVersion)
    return Status::error(
        "this device code has format " + std::to_string(header.version) + ", which needs a newer Heddle", kTooNew);
  std::string home(reader.take(header.home_bytes));
  reader.take(1);
  std::string_view code = reader.take(header.code_bytes);
  if (reader.ran_out()) return Status::error("this cubin or fatbin is cut short", kDamaged);
  bool debug = header.flags & kDebugFlag;
  if (header.version == kOneTargetVersion && !code.empty() && code[0]) {
    size_t first_text = std::min(code.find('\0'), code.size());
    Image image = image_of_ptx(std::string(code.substr(0, first_text)), std::move(home), debug);
    image.codes[0].gpu_text = code.substr(std::min(first_text + 1, code.size()));
    return image;
  }
  std::optional<std::vector<Code>> codes = header.version == kNewestVersion ? read_codes(code) : std::nullopt;
  if (!codes) return Status::error("this cubin or fatbin is damaged", kDamaged);
  return Image{std::move(*codes), std::move(home), debug};
}

}  // namespace

Image image_of_ptx(std::string ptx, std::string home, bool debug) {
  Image image{{{target_of_ptx(ptx)}}, std::move(home), debug};
  image.codes[0].text = std::move(ptx);
  return image;
}

std::string write_image(const Image& image) {
  bool has_one_target = image.codes.size() == 1;
  const Code& first = image.codes[0];
  std::string code = !has_one_target          ? write_codes(image.codes)
                     : first.gpu_text.empty() ? first.text
                                              : first.text + '\0' + first.gpu_text;
  ImageHeader header{{},
                     has_one_target ? kOneTargetVersion : kNewestVersion,
                     image.debug ? kDebugFlag : 0,
                     image.home.size(),
                     code.size()};
  kImageMagic.copy(header.magic, sizeof header.magic);
  return std::string(bytes_of(header)) + image.home + '\0' + code + '\0';
}

Result<Image> read_image(std::string_view bytes) {
  if (bytes.starts_with(kImageMagic)) return read_container(bytes);
  if (bytes.starts_with(kElfMagic) || bytes.starts_with(kNvidiaFatbinMagic))
    return Status::error(
        "this module is machine code for a GPU, and Heddle needs PTX; build it with `nvcc -ptx`, nvrtcGetPTX, or "
        "heddle-nvcc's -cubin or -fatbin",
        kMachineCode);
  std::string_view text = bytes.substr(0, bytes.find('\0'));
  if (text.find(".version") == std::string_view::npos)
    return Status::error("this module is not PTX, a cubin or a fatbin", kNotDeviceCode);
  return image_of_ptx(std::string(text));
}

Result<Image> read_image_at(const void* start) {
  if (starts_with(start, bytes_of(Wrapper::kMagic))) start = static_cast<const Wrapper*>(start)->image;
  const auto* bytes = static_cast<const char*>(start);
  if (!starts_with(start, kImageMagic)) return read_image(bytes);
  ImageHeader header = header_at(start);
  return read_container({bytes, sizeof header + header.home_bytes + 1 + header.code_bytes});
}

Result<std::vector<Image>> find_images(std::string_view file) {
  // The runtime holds the magic number too, with other text or code after it.
  constexpr uint32_t kPlausibleVersions = 100;
  std::vector<Image> images;
  for (size_t at = 0; (at = file.find(kImageMagic, at)) != std::string_view::npos; at += kImageMagic.size()) {
    auto header = ByteReader(file.substr(at)).take<ImageHeader>();
    if (header.version >= kPlausibleVersions || header.home_bytes >= file.size()) continue;
    Result<Image> image = read_container(file.substr(at));
    if (image.status().code() == kTooNew) return image.status();
    if (image.ok()) images.push_back(std::move(*image));
  }
  return images;
}

std::vector<Target> targets_of(const void* start) {
  if (!starts_with(start, kImageMagic)) return {};
  ImageHeader header = header_at(start);
  std::string_view code(static_cast<const char*>(start) + sizeof header + header.home_bytes + 1, header.code_bytes);
  if (header.version == kOneTargetVersion) return {target_of_ptx(code)};
  return header.version == kNewestVersion ? read_targets(code) : std::vector<Target>();
}

std::string_view home_of(const void* start) {
  if (!starts_with(start, kImageMagic)) return {};
  return {static_cast<const char*>(start) + sizeof(ImageHeader), header_at(start).home_bytes};
}

}  // namespace heddle::image
