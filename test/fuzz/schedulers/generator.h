// Writes random kernels whose results do not depend on the order in which threads run.
//
// Memory that is written is divided into regions, each with a rule. In an owned region a fixed one-to-one map gives
// each thread its elements. The exchange region is written only between two barriers. An atomic region takes one
// commutative operation. A `Context` tracks what control flow has left legal: barriers need the whole block, and
// collectives a register that names exactly the lanes that are there.
#pragma once

#include <concepts>
#include <initializer_list>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "program.h"

namespace heddle::fuzz {

class Generator {
 public:
  explicit Generator(uint64_t seed) : random_(seed) {}
  Program run();

 private:
  using Text = std::string;

  struct Context {
    int depth = 0;
    bool whole_block = true;  ///< Every thread that has not exited gets here.
    Text members = "-1";      ///< The warp's lanes that get here, or empty if that is not known.
    Text break_label, continue_label;
    bool lanes_may_jump = false;  ///< Else only the whole block may take those labels.
    std::vector<Text> counters;   ///< Of the loops around, each below 8.
    std::vector<Text> uniform_counters;
  };

  struct Access {
    Text type;
    uint32_t bytes;  ///< Of all the parts.
    int parts = 1;
  };

  struct Region {
    bool shared;
    Access access;
    uint32_t offset;
    uint32_t row_elements;
    Text element;  ///< The register with this thread's index in a row.
  };

  // generator.cpp: the frame of the kernel, and values.
  void choose_launch();
  void write_prologue();
  void write_epilogue();
  std::vector<Statement> body(const Context& context, int statements);
  Statement statement(const Context& context);
  Text value(const Context& context);
  Text patterned_value(const Context& context);
  Text uniform_value(const Context& context);
  Text condition(const Context& context, bool uniform);
  void integer_arithmetic(const Context& context);
  void wide_arithmetic(const Context& context);
  void float_arithmetic(const Context& context);
  void uniform_arithmetic(const Context& context);
  void mix_in(const Text& word);

  // generate_control.cpp
  void nest(Context inner, int statements = 0);
  static Context diverged(Context context);
  void branch(const Context& context);
  void loop(const Context& context);
  void grid_stride_loop(const Context& context);
  void irreducible_loop(const Context& context);
  void multiway_branch(const Context& context);
  void jump(const Context& context);
  void barrier(const Context& context);
  void collective(const Context& context);
  void shuffle(const Context& context);

  // generate_memory.cpp
  void lay_out_memory();
  Region owned_region(bool shared);
  Access any_access();
  uint32_t allocate(bool shared, uint32_t bytes);
  Text address(const Text& base, const Text& index, uint32_t scale, uint32_t offset);
  Text shared_address(const Text& index, uint32_t scale, uint32_t offset);
  Text own_address(const Context& context, const Region& region);
  Text input_index(const Context& context);
  void load(const Text& space, const Access& access, const Text& where, const Text& guard = "");
  void store(const Context& context, const Text& space, const Access& access, const Text& where);
  void load_or_store(const Context& context, const Text& space, const Access& access, const Text& where);
  void read_input(const Context& context);
  void read_far(const Context& context);
  void access_owned(const Context& context);
  void access_local(const Context& context);
  void access_generic(const Context& context);
  void exchange(const Context& context);
  void tree_sum(const Context& context);
  void count_then_read(const Context& context);
  void relay_between_warps(const Context& context);
  void walk_pointer(const Context& context);
  void warp_synchronous(const Context& context);
  void atomic(const Context& context);

  // generate_roles.cpp
  bool may_split_block(const Context& context) const;
  void exchange_in_groups(const Context& context);
  void pipeline(const Context& context);

  // The standard distributions differ between libraries, and a seed must mean one kernel everywhere.
  uint32_t below(uint32_t bound) { return random_() % bound; }
  bool one_in(uint32_t odds) { return below(odds) == 0; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices[below(choices.size())];
  }
  Text variable() { return "%v" + std::to_string(below(kVariables)); }
  Text label() { return "L" + std::to_string(names_++); }
  /// A new register: `p` predicate, `r` 32 bits, `l` 64 bits, `f` float, `d` double.
  Text fresh(char kind) { return std::string{'%', kind} + std::to_string(registers_[kind]++); }

  /// One operand. Lists of them are written in braces, which fixes the order in which random choices are made.
  struct Operand {
    Operand(const Text& text) : text(text) {}
    Operand(const char* text) : text(text) {}
    Operand(std::integral auto number) : text(std::to_string(number)) {}
    Text text;
  };
  /// `emit({opcode, operands...})`
  void emit(std::initializer_list<Operand> words);
  /// Like `emit`, into a fresh register, which it returns.
  Text compute(char kind, std::initializer_list<Operand> words);
  void place(const Text& name) { current_->text.back() += name + ":\n"; }
  void branch_if(const Text& predicate, const Text& target) { emit({"@" + predicate + " bra", target}); }

  static constexpr int kVariables = 4;
  static constexpr int kUniforms = 2;
  static constexpr uint32_t kLocalWords = 8;

  std::mt19937_64 random_;
  Program program_;
  Statement* current_ = nullptr;
  std::map<char, int> registers_;
  int names_ = 0;
  int budget_ = 0;
  uint32_t block_threads_ = 0, grid_threads_ = 0;

  // Each kernel leaves out some features, so that the others meet more often.
  std::vector<void (Generator::*)(const Context&)> kinds_;
  bool uses_shared_ = false, uses_local_ = false, may_return_ = false;
  bool ignores_blocks_ = false;  ///< A thread knows only its place in the grid, so the scheduler may join blocks.

  std::vector<Region> owned_;
  uint32_t exchange_offset_ = 0, warp_offset_ = 0, relay_offset_ = 0, shared_counters_offset_ = 0;
  uint32_t global_word_offset_ = 0, shared_word_offset_ = 0;
};

}  // namespace heddle::fuzz
