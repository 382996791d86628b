// The operands of a routine on a CPU: described at the call, and found in device memory when the work has its turn.
#pragma once

#include <array>
#include <vector>

#include "libraries/common/cpu.h"
#include "libraries/common/fortran.h"

namespace heddle::libraries {

struct Operand {
  /// How Fortran takes it: `Array` is a pointer, and `Strided` a pointer and then `pitch`.
  enum class Form : uint8_t { Plain, Array, Strided };
  /// `Host` is for results, for which the call waits. `Copy` is for scalars, whose place the program may reuse.
  enum class Place : uint8_t { Device, Host, Copy };

  Operand() = default;
  template <class T>
    requires std::is_constructible_v<FortranArgument, T>
  Operand(T plain) : plain(plain) {}

  /// It is taken for zeros, and need not be valid, if the scalar before it is zero.
  Operand scaled() && { return is_scaled = true, *this; }
  /// A null pointer is no fault.
  Operand optional() && { return first ? *this : std::move(*this).only_if(false); }
  Operand only_if(bool is_used) && { return rows *= is_used, *this; }
  /// The members of a batch follow each other, unless the call gave their places.
  Operand consecutive() && { return stride = stride ? stride : form == Form::Array ? rows : columns * pitch, *this; }
  /// The work sees elements of this type.
  Operand as(cudaDataType wanted) && { return seen_as = wanted, *this; }
  Operand on_host() && { return place = Place::Host, *this; }
  Operand as_stored() && { return seen_as = type, *this; }

  bool is_empty() const { return rows <= 0 || columns <= 0; }

  Form form = Form::Plain;
  FortranArgument plain = 0;
  const char* name = "";
  void* first = nullptr;
  cudaDataType type = kUntyped;
  cudaDataType seen_as = kUntyped;  ///< By default, the routine's precision, and complex only if `type` is.
  /// A vector is one row, with its step for a pitch. That may be negative.
  int64_t rows = 1, columns = 1, pitch = 1;
  int64_t stride = 0;
  Place place = Place::Device;
  bool is_written = false, is_scalar = false, is_scaled = false;
  bool by_pointers = false;  ///< `first` is an array with a pointer for each member of the batch.
  alignas(8) std::array<std::byte, 5 * sizeof(double)> copy{};
};

/// An array whose address a descriptor holds.
Operand in_memory(const char* name, int64_t address, cudaDataType type, int64_t rows, bool is_written = false);

/// An operand of one member of a batch, in host memory. `data` is null if it is empty.
struct View {
  template <class T>
  T* as() const {
    return static_cast<T*>(data);
  }
  template <class T>
  T& at(int64_t row, int64_t column) const {
    return as<T>()[column * pitch + row];
  }
  /// Of a vector. With a negative step, the first is the last in memory.
  template <class T>
  T& element(int64_t index) const {
    return as<T>()[(pitch < 0 ? index + 1 - columns : index) * pitch];
  }
  void* address(int64_t row, int64_t column) const { return as<char>() + (column * pitch + row) * bytes_of(type); }
  View part(int64_t height, int64_t width, int64_t column = 0) const {
    return {address(0, column), type, height, width, pitch};
  }
  std::complex<double> value() const { return load(data, type); }

  void* data;
  cudaDataType type;
  int64_t rows, columns, pitch;
};

/// What a routine does to one member of a batch. It has a view for each operand, in their order.
using MemberWork = std::function<void(Cpu& cpu, const View* views)>;

/// Operands of other types than they are seen as are converted before, and those that are written after.
void for_each_member(Cpu& cpu, const std::vector<Operand>& operands, int64_t count, const MemberWork& work);

/// Copies and converts the elements of `from`.
void copy_elements(Cpu& cpu, const View& from, const View& to);

/// A dense matrix of zeros in host memory.
struct Temporary : View {
  Temporary(cudaDataType type, int64_t rows, int64_t columns);

  std::unique_ptr<void, void (*)(void*)> memory;
};

/// Gives each thread at least 2^15 elements, a guess at what repays waking it.
inline size_t grain_for(double elements_each) { return size_t((1 << 15) / (elements_each + 1)) + 1; }

}  // namespace heddle::libraries
