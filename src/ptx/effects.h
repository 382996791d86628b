// What an instruction does to memory and to other threads, as its row of instructions.def states it.
//
// The lowering, the checker and the profiler all read this, and none of them a mnemonic. For example:
//
//   row       "cp", ..., "[to], [from], #size:u32, present:u32?", "read [from] global size=#size limit=present; ..."
//   opcode    cp.async.ca.shared.global
//   effects   {Read, Global, subject 1, size 2, limit 3, asynchronous}, {Write, Shared, subject 0, size 2,
//   asynchronous}
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/type.h"

namespace heddle::ptx {

struct Form;

enum class Action : uint8_t {
  Read,
  Write,
  Update,   ///< An atomic read and write.
  Fence,    ///<
  Barrier,  ///< Of a block. The subject is its number, and the size the threads that it waits for.
  Meet,     ///< Waits for the lanes of a warp. The subject is their mask.
  Image,    ///< Reads or writes through a texture or a surface.
  Call,     ///< Whatever the callee does.
  Commit,   ///< Closes a group of asynchronous operations.
  Await,    ///< Waits for such groups. The subject is how many may stay in flight.
  /// An asynchronous operation on ranges that only the engine works out. The subject is the `mbarrier` that it ends at,
  /// unless it ends with its group.
  Transfer,
  ProxyFence,      ///< Shows the writes before it to such operations.
  ClusterBarrier,  ///< An arrival or a wait.
};

enum class MemoryOrder : uint8_t { Plain, Relaxed, Acquire, Release, AcquireRelease, Sequential };

/// How a load may be served.
enum class Caching : uint8_t {
  Usual,
  Invariant,  ///< Nothing writes the bytes while the kernel runs.
  Uniform,    ///< The same, and all lanes have one address.
  Never,
};

/// Which bytes an address stands for.
enum class Extent : uint8_t {
  Value,          ///< Those of the lane's own value.
  BarrierObject,  ///< Those of an `mbarrier`.
  Row,            ///< A row of a matrix that the warp shares out.
  Matrix,         ///< A whole matrix, in a layout that PTX leaves open.
};

/// Lanes in different branches meet only at operations of one kind. Checked objects hold these numbers.
enum class Meeting : uint8_t { SyncWarp, Shuffle, Vote, Match, Reduce };

/// Each kind of asynchronous operation has groups of its own.
enum class Group : uint8_t { Copies, Bulk, Products };

/// A position in `Form::operands`. `Form::position_of` finds it in an instruction.
using OperandRole = std::optional<uint8_t>;

struct Effect {
  Action action = Action::Read;
  OperandRole subject;  ///< Of an access, the address.
  OperandRole value;    ///< What is written, or where what is read goes.
  OperandRole size;     ///< A constant that stands for `bytes`.
  OperandRole limit;    ///< The bytes that are really read, or a predicate that says that none is.
  OperandRole pitch;    ///< The elements from one line of a matrix to the next.

  StateSpace space = StateSpace::Generic;
  Extent extent = Extent::Value;
  uint32_t bytes = 0;  ///< For each lane. The address must be a multiple of it.
  uint32_t element_bytes = 0;
  uint32_t lanes = 32;  ///< Only the first so many give an address.

  MemoryOrder order = MemoryOrder::Plain;
  Caching caching = Caching::Usual;
  Meeting meeting = Meeting::SyncWarp;
  Group group = Group::Copies;
  bool is_block_scoped = false;
  bool is_volatile = false;
  bool is_asynchronous = false;
  bool ignores_old = false;   ///< An exchange.
  bool compares = false;      ///< A compare-and-swap.
  bool only_arrives = false;  ///< At a barrier.
  bool is_aligned = false;    ///< A barrier that all threads must reach through this instruction.

  bool is_access() const { return action <= Action::Update; }
  bool writes() const { return action == Action::Write || action == Action::Update; }
  bool releases() const { return order >= MemoryOrder::Release; }
  bool acquires() const { return order >= MemoryOrder::Acquire && order != MemoryOrder::Release; }
  /// Whether it sees what other threads write while it runs.
  bool is_strong() const { return order != MemoryOrder::Plain || is_volatile || caching == Caching::Never; }
};

/// The effects that `clauses`, from a row of the table, give to an opcode that matches the row.
std::vector<Effect> effects_of(std::string_view clauses, const Form& form);

/// How an `Extent::Matrix` lies in memory. Its lines are its rows, or its columns.
struct MatrixLines {
  uint32_t count = 0, elements = 0, element_bits = 0;

  /// The tools give each lane of the warp an equal part of one line.
  uint32_t lanes_per_line() const { return 32 / count; }
  uint32_t bytes_per_lane() const { return count * elements * element_bits / (8 * 32); }
};

MatrixLines matrix_lines(const Form& form);

/// The state space that an opcode names, if any.
StateSpace space_named_by(const Form& form);

}  // namespace heddle::ptx
