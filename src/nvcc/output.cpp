#include "nvcc/output.h"

#include <cstdio>

#include "support/files.h"

namespace heddle::nvcc {

Status write_output(const std::string& path, std::string_view bytes) {
  std::error_code error;
  if (path != "-" && !path.starts_with("/dev/") && !std::filesystem::is_other(path, error))
    return write_file_atomically(path, bytes);
  FILE* stream = path == "-" ? stdout : std::fopen(path.c_str(), "w");
  bool written = stream && std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size();
  if (stream) written &= (stream == stdout ? std::fflush(stream) : std::fclose(stream)) == 0;
  return written ? Status() : Status::error("cannot write `" + path + "`");
}

}  // namespace heddle::nvcc
