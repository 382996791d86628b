#include <cstdlib>

#include "nvcc/flag_values.h"
#include "nvcc/output.h"
#include "support/files.h"
#include "toolkit/c_array.h"
#include "toolkit/programs.h"

namespace heddle::toolkit {
namespace {

Result<std::string> padded_inputs(const CommandLine& line) {
  std::string bytes;
  for (const std::string& path : line.inputs.empty() ? Arguments{"/dev/stdin"} : line.inputs) {
    HEDDLE_ASSIGN(std::string more, read_file(path));
    bytes += more;
  }
  for (const std::string& list : line.values("padd")) {
    for (const std::string& number : nvcc::split_list(list)) {
      char* end = nullptr;
      long value = std::strtol(number.c_str(), &end, 0);
      if (*end || value < 0 || value > 255) return Status::error("`--padd` takes bytes, not `" + number + "`");
      bytes += char(value);
    }
  }
  return bytes;
}

Status run(const CommandLine& line) {
  const std::map<std::string, size_t> sizes = {{"char", 1}, {"short", 2}, {"int", 4}, {"longlong", 8}};
  std::string type = line.value("type", "char"), name = line.value("name", "imageBytes");
  if (!sizes.contains(type)) return Status::error("`--type` takes char, short, int or longlong, not `" + type + "`");
  size_t size = sizes.at(type);
  HEDDLE_ASSIGN(std::string bytes, padded_inputs(line));

  std::string text = line.has("stdint") || line.has("length") ? "#include <stdint.h>\n\n" : "";
  if (line.has("static")) text += "static ";
  if (line.has("const")) text += "const ";
  text +=
      line.has("stdint") ? "uint" + std::to_string(8 * size) + "_t" : "unsigned " + (size == 8 ? "long long" : type);
  text += " " + name + "[]";
  if (line.has("section")) {
    text += " __attribute__((section(\"" + nvcc::without_characters(line.value("section"), "\"") + "\")))";
  }
  if (line.has("alignment")) text += " __attribute__((aligned(" + line.value("alignment") + ")))";
  text += " = {\n" + c_elements(bytes, size) + "};\n";
  if (line.has("length"))
    text += "\nuint32_t " + name + "Length = " + std::to_string((bytes.size() + size - 1) / size) + ";\n";
  return nvcc::write_output("-", with_c_linkage(text));
}

}  // namespace

const Program kBin2c = {"bin2c", "[flags] FILE...   Prints the bytes as a C array.",
                        "bin2c", "alignment|a= const|c length|l name|n= padd|p= section|s= static|st stdint type|t=",
                        "",      run};

}  // namespace heddle::toolkit
