#include "libraries/common/call.h"

#include <algorithm>
#include <climits>
#include <cstring>

namespace heddle::libraries {

using Kind = Word::Kind;

static bool is_pageable(const void* pointer) {
  cudaPointerAttributes attributes;
  return pointer && cudaPointerGetAttributes(&attributes, pointer) == cudaSuccess &&
         attributes.type == cudaMemoryTypeUnregistered;
}

Call::Call(const Library& library, const char* name, std::span<const Word> words)
    : library_(library), name_(name), words_(words) {
  if (next_is(Kind::Handle) && next().bits) {
    stream_ = handle().stream;
    auto mode = handle().settings.find("PointerMode");
    scalars_on_device_ = mode != handle().settings.end() && mode->second;
  }
  for (const Word& word : words)
    if (word.kind == Kind::Stream) stream_ = word.as<cudaStream_t>();
}

std::string_view Call::stem() const {
  const char* first = name_ + library_.prefix.size() + 1;
  return {first, std::strspn(first, "abcdefghijklmnopqrstuvwxyz2")};
}

void Call::invalid(const std::string& reason) const { throw Refusal{library_.statuses.invalid_value, reason}; }
void Call::unsupported(const std::string& reason) const { throw Refusal{library_.statuses.not_supported, reason}; }

void* Call::pointer(const char* name) {
  void* pointer = next().as<void*>();
  if (!pointer) invalid("`" + std::string(name) + "` is null");
  return pointer;
}

void Call::give(Word value) {
  size_t bytes = next_is(Kind::Pointers) ? sizeof(void*) : bytes_of(words_[next_].type());
  std::memcpy(pointer("the place for a result"), &value.bits, bytes);
}

double Call::real() {
  const Word& word = next();
  return load(word.kind == Kind::Complex ? word.as<const void*>() : &word.bits, word.type()).real();
}

int64_t Call::integer(const char* name, int64_t least, int64_t most) {
  auto value = next().as<int64_t>();
  if (value < least || value > most)
    invalid("`" + std::string(name) + "` is " + std::to_string(value) + ", and must be at " +
            (value < least ? "least " + std::to_string(least) : "most " + std::to_string(most)));
  return value;
}

int64_t Call::size(const char* name, int64_t least) {
  int64_t value = integer(name, least);
  if (value > INT_MAX || value < -INT_MAX) unsupported("on a CPU, `" + std::string(name) + "` must fit in 31 bits");
  return value;
}

char Call::option(const char* name, std::string_view letters, int first) {
  int value = next().as<int>();
  if (unsigned(value - first) >= letters.size()) invalid(std::string(name) + " cannot be " + std::to_string(value));
  return letters[value - first];
}

cudaDataType Call::data_type() {
  int type = next().as<int>();
  if (unsigned(type) >= kUntyped || !bytes_of(cudaDataType(type)))
    unsupported("it does not take the data type " + std::to_string(type) + " on a CPU");
  return cudaDataType(type);
}

Operand Call::operand(const char* name, cudaDataType if_untyped) {
  bool type_leads = next_is(Kind::DataType);
  if (type_leads) if_untyped = data_type();
  const Word& word = next();
  Operand operand;
  operand.form = Operand::Form::Array, operand.name = name, operand.first = word.as<void*>();
  operand.is_written = !word.is_const, operand.by_pointers = word.kind == Kind::Pointers;
  operand.type = word.type() != kUntyped                                            ? word.type()
                 : !type_leads && if_untyped == kUntyped && next_is(Kind::DataType) ? data_type()
                                                                                    : if_untyped;
  assert(operand.type != kUntyped && "a routine must say what an untyped pointer points to");
  return operand;
}

void Call::read_stride(Operand& operand) {
  if (next_is(Kind::Stride)) operand.stride = next().as<int64_t>();
}

void Call::set_default_type(const Operand& operand) {
  if (type_ == kUntyped) type_ = widened(operand.type);
}

Operand Call::array(const char* name, int64_t count, cudaDataType if_untyped) {
  Operand array = operand(name, if_untyped);
  array.rows = array.pitch = count;
  read_stride(array);
  return array;
}

Operand Call::integers(const char* name, int64_t count) { return array(name, count).as(CUDA_R_32I); }

Operand Call::matrix(const char* name, int64_t rows, int64_t columns, cudaDataType if_untyped) {
  Operand matrix = operand(name, if_untyped);
  matrix.form = Operand::Form::Strided, matrix.rows = rows, matrix.columns = columns;
  std::string leading = "ld" + std::string(name);
  for (char& letter : leading) letter = char(std::tolower(letter));
  matrix.pitch = size(leading.c_str(), std::max<int64_t>(rows, 1));
  read_stride(matrix);
  set_default_type(matrix);
  return matrix;
}

Operand Call::vector(const char* name, int64_t length, bool may_repeat) {
  Operand vector = operand(name, kUntyped);
  vector.form = Operand::Form::Strided, vector.columns = length;
  std::string step = "inc" + std::string(name);
  vector.pitch = size(step.c_str(), INT64_MIN);
  if (!vector.pitch && !may_repeat) invalid("`" + step + "` must not be 0");
  read_stride(vector);
  set_default_type(vector);
  return vector;
}

Operand Call::result(cudaDataType if_untyped, int64_t count) {
  Operand result = array("a scalar or a result", count, if_untyped);
  require(result.first, "the pointer to a scalar or a result is null");
  if (!scalars_on_device_) result.place = Operand::Place::Host;
  return result;
}

Operand Call::scalar(cudaDataType if_untyped, int64_t count) {
  Operand scalar = result(if_untyped, count);
  scalar.is_scalar = true, scalar.is_written = false;
  if (scalars_on_device_) return scalar;
  scalar.place = Operand::Place::Copy;
  std::memcpy(scalar.copy.data(), scalar.first, count * bytes_of(scalar.type));
  return scalar;
}

void Call::batch() {
  if (is_named("Batched") && !std::exchange(has_batch_, true)) count_ = size("batchCount");
}

void Call::submit(std::vector<Operand> operands, MemberWork work) {
  batch();
  bool has_results = false, writes = false, waits = library_.takes_host_memory;
  for (Operand& operand : operands) {
    if (operand.seen_as == kUntyped) operand.seen_as = blas_type(is_complex(operand.type), is_double(type_));
    if (library_.takes_host_memory && operand.place == Operand::Place::Device && is_pageable(operand.first))
      operand.place = Operand::Place::Host;
    has_results |= operand.is_written;
    writes |= operand.is_written && !operand.is_empty();
    waits |= operand.place == Operand::Place::Host;
  }
  if ((has_results && !writes) || !count_) return;
  submit([operands = std::move(operands), count = count_, work = std::move(work)](Cpu& cpu) {
    for_each_member(cpu, operands, count, work);
  });
  if (waits) wait();
}

void Call::fortran(std::string_view stem, std::vector<Operand> operands) {
  std::vector<std::pair<Operand::Form, FortranArgument>> forms;
  forms.reserve(operands.size());
  for (const Operand& operand : operands) forms.emplace_back(operand.form, operand.plain);
  submit(std::move(operands), [routine = Fortran(type_, stem), forms](Cpu&, const View* view) {
    std::vector<FortranArgument> arguments;
    arguments.reserve(kMostWords);
    for (const auto& [form, plain] : forms) {
      arguments.push_back(form == Operand::Form::Plain ? plain : view->data);
      if (form == Operand::Form::Strided) arguments.emplace_back(view->pitch);
      ++view;
    }
    routine(std::move(arguments));
  });
}

void Call::submit(std::function<void(Cpu&)> work) {
  cudaError_t error =
      submit_to_cpu(name_, stream_, [work = std::move(work), limits = library_.uses_openblas](Cpu& cpu) {
        if (limits) limit_openblas_threads(cpu.worker_count());
        work(cpu);
      });
  if (error != cudaSuccess) throw Refusal{library_.statuses.execution_failed};
}

void Call::wait() {
  if (cudaStreamSynchronize(stream_) != cudaSuccess) throw Refusal{library_.statuses.execution_failed};
}

int Call::run(void (*routine)(Call&)) {
  Refusal refusal{};
  try {
    routine(*this);
  } catch (Refusal& thrown) {
    refusal = std::move(thrown);
  } catch (const Cpu::Fault& fault) {
    refusal = {library_.statuses.not_supported, "it " + fault.what};
  } catch (const std::bad_alloc&) {
    refusal.status = library_.statuses.alloc_failed;
  }
  if (!refusal.reason.empty()) hint(std::string(name_) + " was refused: " + refusal.reason);
  if (verdict_) *verdict_ = refusal.status ? 1 - int(next_) : 0;
  return refusal.status;
}

}  // namespace heddle::libraries
