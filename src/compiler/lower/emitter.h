// Appends thread IR's accesses, primitives and branches to a function, behind an interface with no LLVM in it.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "abi/kernel_abi.h"
#include "compiler/lower/value.h"
#include "compiler/thread_ir.h"
#include "ptx/effects.h"

namespace llvm {
class BasicBlock;
class Function;
}  // namespace llvm

namespace heddle::compiler::lower {

using Block = llvm::BasicBlock*;

using Order = ptx::MemoryOrder;

enum class Update {
  Exchange,
  Add,
  And,
  Or,
  Xor,
  Increment,
  Decrement,
  SignedMin,
  SignedMax,
  UnsignedMin,
  UnsignedMax,
};

/// Where an access goes, and how.
struct MemoryRef {
  Space space = Space::Generic;
  Val address;                  ///< An `i64`.
  llvm::Value* slot = nullptr;  ///< If set, `address` is a constant offset into this alloca.
  Order order = Order::Plain;
  bool is_block_scoped = false;
  bool is_volatile = false;
  bool is_invariant = false;
  bool is_mbarrier = false;
  uint32_t alignment = 0;  ///< What a GPU demands of the address, if that is not the size of the access.

  MemoryRef plus(const Term& bytes) const {
    MemoryRef moved = *this;
    moved.address = address + bytes;
    return moved;
  }
  /// A part of a vector, which must be aligned as a whole.
  MemoryRef part(uint32_t offset, uint32_t vector_bytes) const {
    MemoryRef moved = plus(offset);
    moved.alignment = 1U << std::countr_zero(offset | vector_bytes);
    return moved;
  }
};

class Emitter {
 public:
  /// Starts `function` with a block for its allocas, and another for its first instructions.
  Emitter(llvm::IRBuilderBase& builder, llvm::Function& function);

  Val integer(unsigned width, uint64_t number);
  Val word(uint32_t number) { return integer(32, number); }
  Val argument(unsigned index);

  Val primitive(Primitive primitive, const std::vector<Val>& operands = {});
  Val special(Special special) { return primitive(Primitive::Special, {word(uint32_t(special))}); }
  /// The arguments are integers of up to 64 bits. The result has 128.
  Val service(abi::Service service, const std::vector<Val>& arguments = {});

  /// An alloca that starts as zero, for SROA to remove.
  llvm::Value* slot(uint64_t bytes);
  /// The address of new local memory.
  Val local_memory(uint64_t bytes, uint32_t alignment);
  /// The same, until the function returns or restores the stack.
  Val allocate_on_stack(Val bytes, uint32_t alignment);
  Val save_stack();
  void restore_stack(Val saved);

  Val load(const MemoryRef& access, unsigned width, bool is_float = false);
  void store(const MemoryRef& access, Val value);
  /// These return the old value. `Update::Add` takes floats too.
  Val update(const MemoryRef& access, Update update, Val value);
  Val compare_and_swap(const MemoryRef& access, Val expected, Val value);
  void fence(Order order, bool is_block_scoped);

  /// Gives the module the named metadata `name`.
  void mark_module(const char* name);

  Block new_block();
  Block current_block() const;
  /// Falls through to `block`, if the current block is still open, and goes on there.
  void continue_in(Block block);
  /// Each of these closes the current block.
  void jump(Block target);
  void branch(Val condition, Block if_true, Block if_false);
  void branch_on(Val value, std::span<const std::pair<uint64_t, Block>> cases, Block otherwise);
  void return_values(const std::vector<Val>& values);
  void exit_thread();
  /// Asks for a service that does not return.
  void fault(abi::Service service, const std::vector<Val>& arguments = {});

  std::vector<Val> call(llvm::Function& callee, const std::vector<Val>& arguments);
  /// Calls the warp function `name` (compiler/warp_function.h). On first use, `body` emits it from its parameters.
  using WarpBody = std::function<std::vector<Val>(std::span<const Val> parameters)>;
  std::vector<Val> call_warp_function(std::string_view name, const std::vector<Val>& arguments, unsigned result_count,
                                      unsigned result_width, const WarpBody& body);
  /// The same for a product that the engine makes.
  std::vector<Val> call_product(std::string_view name, const std::vector<Val>& arguments, unsigned result_count,
                                abi::ProductForm form);

 private:
  llvm::Value* pointer(const MemoryRef& access);
  llvm::Function* declare_warp_function(std::string_view name, const std::vector<Val>& arguments, unsigned result_count,
                                        unsigned result_width);

  llvm::IRBuilderBase& builder_;
  llvm::Function& function_;
};

}  // namespace heddle::compiler::lower
