// How a call is handed to NVIDIA's library on a GPU.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "libraries/common/word.h"

namespace heddle::libraries {

/// One of NVIDIA's libraries, loaded on first use. Its sonames have versions, which Heddle's libraries do not share.
class NvidiaLibrary {
 public:
  NvidiaLibrary(const char* title, std::vector<const char*> sonames) : title_(title), sonames_(std::move(sonames)) {}

  /// Null if it is missing.
  void* load() const;
  /// Says so if it is not.
  bool is_present() const;
  /// Null, and says so, if this release lacks it.
  void* find(const char* symbol) const;
  /// Gives `if_missing` for a function that this release lacks.
  int call(const char* symbol, int if_missing, std::span<const Word> words) const;
  int call(const char* symbol, int if_missing, std::initializer_list<Word> words) const {
    return call(symbol, if_missing, std::span(words.begin(), words.size()));
  }

 private:
  std::string title_;
  std::vector<const char*> sonames_;
  mutable std::once_flag loaded_;
  mutable void* library_ = nullptr;
};

/// Calls `issue` before it returns, with the driver's form of the stream. If the stream is being captured, what the
/// library issues is recorded, and is what each launch of the graph does; `used` lives as long as that.
///
/// `issue` gives the status of NVIDIA's library, and so does this. A failure of the runtime gives `otherwise`.
int issue_on_gpu(cudaStream_t stream, int otherwise, const std::function<int(void* stream)>& issue,
                 const std::shared_ptr<void>& used = nullptr);

bool is_being_captured(cudaStream_t stream);

}  // namespace heddle::libraries
