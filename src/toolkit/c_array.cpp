#include "toolkit/c_array.h"

#include <cstdio>

namespace heddle::toolkit {

std::string c_elements(std::string_view bytes, size_t element_bytes) {
  constexpr size_t kBytesInALine = 16;
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += element_bytes) {
    unsigned long long value = 0;
    bytes.copy(reinterpret_cast<char*>(&value), element_bytes, at);
    char digits[32];
    std::snprintf(digits, sizeof digits, "0x%0*llx%s", int(2 * element_bytes), value,
                  element_bytes == sizeof value ? "ULL" : "");
    text.append(at == 0 ? "" : at % kBytesInALine ? "," : ",\n").append(digits);
  }
  return text + "\n";
}

std::string with_c_linkage(const std::string& declarations) {
  return "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n" + declarations + "\n#ifdef __cplusplus\n}\n#endif\n";
}

}  // namespace heddle::toolkit
