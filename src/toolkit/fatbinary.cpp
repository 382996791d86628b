#include <algorithm>

#include "nvcc/flag_values.h"
#include "nvcc/output.h"
#include "nvcc/toolkit.h"
#include "toolkit/c_array.h"
#include "toolkit/programs.h"

namespace heddle::toolkit {
namespace {

/// `kind=elf,sm=80,file=PATH`, or in the older form `profile=sm_80,file=PATH`.
Status add_image(const std::string& description, image::Image& joined) {
  std::map<std::string, std::string> fields;
  for (const std::string& field : nvcc::split_list(description))
    fields[field.substr(0, field.find('='))] = field.substr(field.find('=') + 1);
  if (!fields.contains("file") || !(fields.contains("sm") || fields.contains("profile")))
    return Status::error("expected an image such as kind=ptx,sm=80,file=a.ptx, not `" + description + "`");
  HEDDLE_ASSIGN(image::Target named, read_target(fields.contains("sm") ? "sm_" + fields["sm"] : fields["profile"]));
  HEDDLE_ASSIGN(image::Image image, read_image_file(fields["file"]));
  HEDDLE_ASSIGN(image::Code code, code_for(image, named, fields["file"]));
  joined.debug |= image.debug;

  auto same = std::ranges::find(joined.codes, code.text, &image::Code::text);
  if (same == joined.codes.end()) {
    code.target = {code.target.capability, code.target.features, false};
    same = joined.codes.insert(same, std::move(code));
  }
  if (fields["kind"] == "ptx" || fields["profile"].starts_with("compute_")) {
    same->target.keeps_ptx = true;
  } else {
    same->target.machines.push_back(named.capability);
  }
  return {};
}

/// The names are those that code which includes such a file expects.
std::string as_c_source(const std::string& bytes) {
  return with_c_linkage("static const unsigned long long fatbinData[] = {\n" + c_elements(bytes, 8) + "};\n\n" +
                        "static const struct { int magic, version; const unsigned long long* data; void* unused; }\n" +
                        "__fatDeviceText __attribute__((unused)) = {" + std::to_string(image::Wrapper::kMagic) +
                        ", 1, fatbinData, 0};\n");
}

Status run(const CommandLine& line) {
  image::Image joined{{}, nvcc::home(), line.has("debug")};
  for (const char* flag : {"image", "image2", "image3"})
    for (const std::string& description : line.values(flag)) HEDDLE_TRY(add_image(description, joined));
  if (joined.codes.empty() || !line.inputs.empty() || !(line.has("create") || line.has("embedded-fatbin")))
    return Status::error("try `fatbinary --create=a.fatbin --image3=kind=ptx,sm=80,file=a.ptx`");
  std::string bytes = image::write_image(joined);
  if (line.has("create")) HEDDLE_TRY(nvcc::write_output(line.value("create"), bytes));
  return line.has("embedded-fatbin") ? nvcc::write_output(line.value("embedded-fatbin"), as_c_source(bytes)) : Status();
}

}  // namespace

const Program kFatbinary = {
    "fatbinary",
    "--create=FILE --image3=kind=ptx|elf,sm=NN,file=FILE...   Joins PTX and cubins for several targets.",
    "fatbinary",
    "create= debug|g embedded-fatbin|fatbin= image= image2= image3=",
    "64 cicc-cmdline= cmdline= compress compress-all compress-mode= cuda device-c|c ident= link no-asm",
    run};

}  // namespace heddle::toolkit
