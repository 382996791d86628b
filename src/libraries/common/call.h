// One call of a library's function on a CPU.
//
// A routine reads the call's arguments in their order, which checks them, and then submits work:
//
//     void gemv(Call& c) {
//       char op = c.operation();
//       int64_t m = c.size("m"), n = c.size("n");
//       c.fortran("gemv", {op, m, n, c.scalar(), c.matrix("A", m, n), c.vector("x", op == 'N' ? n : m), ...});
//     }
//
// An operand is read as the function declares it. Its pointer gives its type and whether it is written; a
// `cudaDataType` beside the pointer overrides the type; a pointer to pointers, or a stride after it, makes it a batch.
// So those lines serve Sgemv, Zgemv_64, CgemvBatched and HSHgemvStridedBatched.
#pragma once

#include <map>

#include "libraries/common/nvidia.h"
#include "libraries/common/operands.h"

namespace heddle::libraries {

struct Library {
  struct Statuses {
    int not_initialized, alloc_failed, invalid_value, execution_failed, not_supported;
  };
  /// What `SetNAME` and `GetNAME` keep in a handle.
  struct Setting {
    std::string_view name;
    int64_t initial, least, most;
  };

  const char* title;
  std::string_view prefix;  ///< Of its functions' names.
  NvidiaLibrary nvidia;
  Statuses statuses;
  std::array<int, 3> version;
  const char* set_stream = nullptr;  ///< NVIDIA's function that gives a handle a stream.
  const char* destroy = nullptr;
  std::vector<Setting> settings;
  bool uses_openblas = true;
  bool takes_host_memory = false;  ///< For any operand. Each call then waits for its work.
};

struct NvidiaHandle {
  std::mutex mutex;
  void *handle = nullptr, *stream = nullptr;
};

struct Handle {
  cudaStream_t stream = nullptr;
  std::map<std::string_view, int64_t> settings;
  std::shared_ptr<NvidiaHandle> nvidia;  ///< Null on a CPU.
};

/// Ends a call. With a reason, it is also said.
struct Refusal {
  int status;
  std::string reason;
};

class Call {
 public:
  Call(const Library& library, const char* name, std::span<const Word> words);

  const Library& library() const { return library_; }
  const char* name() const { return name_; }
  bool is_named(std::string_view part) const { return std::string_view(name_).find(part) != std::string_view::npos; }
  /// BLAS's name for the routine, with no letter for the type: "her2k" for cublasZher2k_v2.
  std::string_view stem() const;
  Handle& handle() const { return *words_[0].as<Handle*>(); }
  std::span<const Word> words() const { return words_; }
  const Word& from_end(size_t place) const { return words_[words_.size() - place]; }

  [[noreturn]] void invalid(const std::string& reason) const;
  [[noreturn]] void unsupported(const std::string& reason) const;
  void require(bool condition, const char* reason) const {
    if (!condition) invalid(reason);
  }

  // Each of these takes the next argument, and those that belong to it.

  const Word& next() { return words_[next_++]; }
  const Word& peek() const { return words_[next_]; }
  bool has_more() const { return next_ < words_.size(); }
  bool next_is(Word::Kind kind) const { return has_more() && words_[next_].kind == kind; }
  void skip(size_t count = 1) { next_ += count; }
  /// Must not be null.
  template <class T>
  T& object(const char* name) {
    return *static_cast<T*>(pointer(name));
  }
  void* pointer(const char* name);
  /// Stores an integer or a pointer of the declared width.
  void give(Word value);
  /// Of a complex number, the real part.
  double real();
  int64_t integer(const char* name, int64_t least, int64_t most = INT64_MAX);
  /// BLAS and LAPACK count in 32 bits, so more is refused.
  int64_t size(const char* name, int64_t least = 0);
  /// The letter at the option's number.
  char option(const char* name, std::string_view letters, int first = 0);
  char operation() { return option("the operation", "NTC"); }
  char triangle() { return option("the fill mode", "LU"); }
  char side() { return option("the side", "LR"); }
  char diagonal() { return option("the kind of diagonal", "NU"); }
  cudaDataType data_type();

  Operand array(const char* name, int64_t count, cudaDataType if_untyped = kUntyped);
  /// An array of integers, which the work sees as `int`.
  Operand integers(const char* name, int64_t count);
  Operand matrix(const char* name, int64_t rows, int64_t columns, cudaDataType if_untyped = kUntyped);
  /// One that `operation` makes `rows` by `columns`.
  Operand factor(const char* name, char operation, int64_t rows, int64_t columns) {
    return operation == 'N' ? matrix(name, rows, columns) : matrix(name, columns, rows);
  }
  Operand vector(const char* name, int64_t length, bool may_repeat = false);
  /// These two are on the host or the device, as the handle's pointer mode says.
  Operand scalar(cudaDataType if_untyped = kUntyped, int64_t count = 1);
  Operand result(cudaDataType if_untyped = kUntyped, int64_t count = 1);

  /// Says that the routine computes in this one of BLAS's four types. By default, its first matrix or vector decides.
  void compute_in(cudaDataType type) { type_ = type; }
  cudaDataType type() const { return type_; }
  void set_scalars_on_device(bool on_device) { scalars_on_device_ = on_device; }
  void set_batch(int64_t count) { count_ = count, has_batch_ = true; }
  /// The host's `info`, which gets 0, or minus the place of the argument that was refused.
  void set_verdict(int* info) { verdict_ = info; }

  /// Takes the number of members first, if the function has a batch. Nothing is done if all that would be written is
  /// empty.
  void submit(std::vector<Operand> operands, MemberWork work);
  /// Passes the operands to the routine of BLAS or LAPACK.
  void fortran(std::string_view stem, std::vector<Operand> operands);
  void submit(std::function<void(Cpu&)> work);
  void wait();
  /// Gives the status.
  int run(void (*routine)(Call&));

 private:
  Operand operand(const char* name, cudaDataType if_untyped);
  void batch();
  void read_stride(Operand& operand);
  void set_default_type(const Operand& operand);

  const Library& library_;
  const char* name_;
  std::span<const Word> words_;
  size_t next_ = 0;
  cudaStream_t stream_ = nullptr;
  cudaDataType type_ = kUntyped;
  int64_t count_ = 1;
  bool scalars_on_device_ = false, has_batch_ = false;
  int* verdict_ = nullptr;
};

}  // namespace heddle::libraries
