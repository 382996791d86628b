// A parsed PTX module. Every name is resolved to an index, and nothing points into the source text.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/type.h"

namespace heddle::ptx {

enum class Linkage : uint8_t { Internal, Visible, Weak, Extern };

/// An address inside a variable's initial value.
struct Relocation {
  enum class Target : uint8_t { Variable, Function };
  uint64_t offset = 0;
  Target target = Target::Variable;
  uint32_t index = 0;  ///< Into `Module::variables` or `Module::functions`.
  int64_t addend = 0;
  uint8_t size = 8;   ///< Bytes to store.
  uint8_t shift = 0;  ///< Bits to drop first: a packed struct holds an address one byte at a time.
};

struct Variable {
  std::string name;
  StateSpace space = StateSpace::Global;
  Linkage linkage = Linkage::Internal;  ///< `Extern` only if the module never defines it.
  Type type = Type::None;               ///< Of one element. `None` for a texture, sampler or surface reference.
  uint64_t size = 0;
  uint32_t alignment = 1;
  bool managed = false;
  uint64_t offset = 0;             ///< Of a kernel's parameter in the buffer; a `.reg` parameter's register.
  std::vector<std::byte> initial;  ///< A prefix of the value. The rest is zero.
  std::vector<Relocation> relocations;
};

struct Operand {
  enum class Kind : uint8_t {
    Register,  ///< `index` into `Function::registers`; `text` is a video selector such as `b0`.
    Integer,   ///< `value`
    Single,    ///< `value` holds the bits of a float.
    Double,    ///< `value` holds the bits of a double.
    Special,   ///< `text`, such as `%tid.x`.
    Variable,  ///< `index` into `Module::variables`, plus `value` bytes.
    Shared,    ///< `index` into `Module::shared_variables`, plus `value` bytes.
    Private,   ///< `index` into `Function::privates`, plus `value` bytes.
    Function,  ///< `index` into `Module::functions`.
    Label,     ///< `index` into `Function::labels`.
    Sink,      ///< `_`
    Address,   ///< `[elements[0] + value]`. Textures have further elements.
    Vector,    ///< `{elements}`
    List,      ///< `(elements)`
    Pair,      ///< `elements[0] | elements[1]`
  };
  Kind kind = Kind::Sink;
  bool negated = false;  ///< By `!` or `-`.
  uint32_t index = 0;
  int64_t value = 0;
  std::string text;
  std::vector<Operand> elements;
};

/// What `.loc` says. `line` is 0 where it says nothing.
struct SourcePosition {
  uint32_t file = 0;  ///< A key of `Module::files`.
  uint32_t line = 0;
  uint32_t column = 0;
};

struct Instruction {
  std::string opcode;  ///< With its modifiers and types: `ld.global.u32`.
  std::vector<Operand> operands;
  std::optional<uint32_t> guard;  ///< A predicate register.
  bool guard_negated = false;
  uint32_t line = 0;  ///< In the PTX.
  SourcePosition position;
  /// The number of the pragma `kMarkPragma` that it lies after, unless one without a number has come since.
  std::optional<uint32_t> mark;
};

/// `.pragma "heddle_mark 7";` and `.pragma "heddle_mark";` enclose instructions that the front end has a note on.
inline constexpr std::string_view kMarkPragma = "heddle_mark";

/// The shared variable that stands for what a GPU's driver reserves in each block, at `%reserved_smem_offset_0`.
inline constexpr std::string_view kReservedShared = "%reserved_smem";

struct Label {
  enum class Kind : uint8_t { Code, BranchTargets, CallTargets };
  Kind kind = Kind::Code;
  std::string name;
  uint32_t instruction = 0;       ///< The one that follows a code label; it may be one past the last.
  std::vector<uint32_t> targets;  ///< The labels of a `.branchtargets` list.
};

struct SharedPlacement {
  uint32_t variable;  ///< An index into `Module::shared_variables`.
  uint64_t offset;
};

/// A kernel (`.entry`) or a device function (`.func`).
struct Function {
  std::string name;
  Linkage linkage = Linkage::Internal;
  bool is_kernel = false;
  bool is_defined = false;
  bool is_address_taken = false;
  bool calls_indirectly = false;
  uint32_t line = 0;
  std::vector<Variable> parameters;
  std::vector<Variable> results;

  // Of a kernel. A bound that is not given is 0.
  uint64_t parameter_bytes = 0;
  std::array<uint32_t, 3> max_threads{};       ///< `.maxntid`: only the product counts.
  std::array<uint32_t, 3> required_threads{};  ///< `.reqntid`
  uint32_t min_blocks_per_sm = 0;
  uint32_t max_registers = 0;
  std::array<uint32_t, 3> required_cluster{};  ///< `.reqnctapercluster`
  uint32_t max_cluster_blocks = 0;             ///< `.maxclusterrank`
  bool needs_cluster = false;                  ///< `.explicitcluster`
  /// The shared variables that it can reach, padded so that dynamic shared memory starts at this offset.
  uint64_t static_shared_bytes = 0;
  uint64_t declared_shared_bytes = 0;  ///< The same with no padding at the end: CUDA's `sharedSizeBytes`.
  uint64_t local_bytes = 0;            ///< The local variables of every function that it can reach, once each.
  std::vector<SharedPlacement> shared_layout;

  std::vector<uint32_t> callees;      ///< Functions that it calls by name.
  std::vector<uint32_t> shared_uses;  ///< Shared variables that it names.
  uint64_t frame_bytes = 0;           ///< Its own local variables.

  // The body, which `parse_declarations` leaves out.
  std::vector<Type> registers;
  /// `parameters`, then `results`, then the body's `.local` and `.param` variables.
  std::vector<Variable> privates;
  std::vector<Label> labels;
  std::vector<Instruction> instructions;
};

struct Module {
  uint32_t version = 0;                ///< 85 for `.version 8.5`.
  uint32_t target = 0;                 ///< 80 for `.target sm_80`.
  bool has_specific_features = false;  ///< As `sm_90a` has.
  /// Global and constant variables, those declared inside functions too.
  std::vector<Variable> variables;
  /// An `Extern` one is dynamic shared memory.
  std::vector<Variable> shared_variables;
  std::vector<Function> functions;
  std::map<uint32_t, std::string> files;

  const Function* find_kernel(std::string_view name) const;
};

/// The value of a pointer to `Module::functions[index]`.
constexpr uint64_t function_address(uint32_t index) { return 0x1000 + uint64_t{16} * index; }

/// The function that `address` points to, or null.
const Function* function_at(const Module& module, uint64_t address);

/// Fills `variable.size` bytes at `bytes`, which start as zero, given the address of each of `Module::variables`.
void write_initial_value(const Variable& variable, std::span<const uint64_t> addresses, std::byte* bytes);

/// The indices of `kernel`, first, and of every function that it may call.
std::vector<uint32_t> reachable_functions(const Module& module, const Function& kernel);

}  // namespace heddle::ptx
