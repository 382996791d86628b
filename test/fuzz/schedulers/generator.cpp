#include "generator.h"

#include <utility>

namespace heddle::fuzz {

Program generate(uint64_t seed) { return Generator(seed).run(); }

Program Generator::run() {
  ignores_blocks_ = one_in(5);
  choose_launch();
  uses_shared_ = !ignores_blocks_ && one_in(2);
  uses_local_ = one_in(3);
  may_return_ = one_in(3);
  kinds_ = {&Generator::integer_arithmetic, &Generator::read_input, &Generator::access_owned, &Generator::branch};
  for (auto kind : {&Generator::integer_arithmetic,
                    &Generator::wide_arithmetic,
                    &Generator::float_arithmetic,
                    &Generator::uniform_arithmetic,
                    &Generator::branch,
                    &Generator::loop,
                    &Generator::loop,
                    &Generator::grid_stride_loop,
                    &Generator::irreducible_loop,
                    &Generator::multiway_branch,
                    &Generator::jump,
                    &Generator::jump,
                    &Generator::barrier,
                    &Generator::collective,
                    &Generator::shuffle,
                    &Generator::read_input,
                    &Generator::read_far,
                    &Generator::access_owned,
                    &Generator::access_local,
                    &Generator::access_generic,
                    &Generator::exchange,
                    &Generator::exchange,
                    &Generator::warp_synchronous,
                    &Generator::atomic,
                    &Generator::tree_sum,
                    &Generator::count_then_read,
                    &Generator::walk_pointer,
                    &Generator::relay_between_warps,
                    &Generator::exchange_in_groups,
                    &Generator::pipeline,
                    &Generator::pipeline})
    if (below(5) < 2) kinds_.push_back(kind);

  Statement prologue;
  current_ = &prologue;
  write_prologue();
  budget_ = 4 + below(14);
  program_.body = body(ignores_blocks_ ? diverged({}) : Context(), budget_);
  write_epilogue();

  Text& text = program_.prologue;
  text = R"(.version 8.5
.target sm_80
.address_size 64
.extern .shared .align 16 .b8 shared_memory[];
.visible .entry fuzz(.param .u64 input, .param .u64 output, .param .u64 far, .param .u32 first, .param .u32 second) {
  .reg .b64 %input, %output, %far, %local, %w;
  .reg .b32 %x, %y, %z, %lane, %thread, %threads, %block, %id, %ids, %column, %row, %shared, %v<4>, %u<2>;
  .reg .f32 %real;
  .local .align 16 .b32 local_memory[8];
)";
  for (const auto& [kind, type] :
       std::map<char, Text>{{'p', "pred"}, {'r', "b32"}, {'l', "b64"}, {'f', "f32"}, {'d', "f64"}})
    text += "  .reg ." + type + " %" + kind + "<" + std::to_string(registers_[kind] + 1) + ">;\n";
  text += prologue.text[0];
  return program_;
}

void Generator::choose_launch() {
  using Shape = std::array<uint32_t, 3>;
  switch (below(4)) {
    case 0: program_.block = {pick<uint32_t>({32, 64, 96, 128, 256, 512, 1024}), 1, 1}; break;
    case 1: program_.block = {1 + below(one_in(3) ? 300 : 70), 1, 1}; break;
    case 2:
      program_.block = pick<Shape>({{16, 16, 1}, {8, 8, 1}, {32, 4, 1}, {4, 16, 1}, {64, 2, 1}, {8, 4, 4}, {1, 64, 1}});
      break;
    default: program_.block = {1 + below(20), 1 + below(7), 1 + below(3)};
  }
  if (ignores_blocks_) program_.block = {pick<uint32_t>({1, 2, 4, 8, 16, 16}), pick<uint32_t>({1, 3, 8}), 1 + below(2)};
  block_threads_ = program_.block[0] * program_.block[1] * program_.block[2];
  do {
    program_.grid = one_in(2) ? Shape{1 + below(20), 1, 1} : Shape{1 + below(5), 1 + below(3), 1 + below(2)};
    grid_threads_ = block_threads_ * program_.grid[0] * program_.grid[1] * program_.grid[2];
  } while (grid_threads_ > kMaxThreads);
  program_.scalars = {below(grid_threads_ + 8), below(8)};
}

void Generator::write_prologue() {
  auto special = [&](const Text& name) { return compute('r', {"mov.u32", "%" + name}); };
  for (Text name : {"input", "output", "far"}) emit({"ld.param.u64", "%" + name, "[" + name + "]"});
  emit({"ld.param.u32", "%u0", "[first]"});
  emit({"ld.param.u32", "%u1", "[second]"});
  for (Text axis : {"x", "y", "z"}) emit({"mov.u32", "%" + axis, "%tid." + axis});
  emit({"mov.u32", "%lane", "%laneid"});
  Text width = special("ntid.x"), height = special("ntid.y"), depth = special("ntid.z");
  Text block_x = special("ctaid.x"), columns = special("nctaid.x"), rows = special("nctaid.y");
  Text plane_row = compute('r', {"mad.lo.u32", "%z", height, "%y"});
  Text plane_rows = compute('r', {"mul.lo.u32", height, depth});
  Text block_row = compute('r', {"mad.lo.u32", special("ctaid.z"), rows, special("ctaid.y")});
  emit({"mad.lo.u32", "%thread", plane_row, width, "%x"});
  emit({"mul.lo.u32", "%threads", plane_rows, width});
  emit({"mad.lo.u32", "%block", block_row, columns, block_x});
  emit({"mad.lo.u32", "%id", "%block", "%threads", "%thread"});
  Text blocks = compute('r', {"mul.lo.u32", compute('r', {"mul.lo.u32", columns, rows}), special("nctaid.z")});
  emit({"mul.lo.u32", "%ids", blocks, "%threads"});
  emit({"mad.lo.u32", "%column", block_x, width, "%x"});
  emit({"mad.lo.u32", "%row", block_row, plane_rows, plane_row});
  if (ignores_blocks_) {
    emit({"mad.lo.u32", "%id", "%row", compute('r', {"mul.lo.u32", columns, width}), "%column"});
    emit({"mov.u32", "%x", "%column"});
    emit({"mov.u32", "%thread", "%id"});
    emit({"and.b32", "%lane", "%column", 31});
    emit({"mov.u32", "%block", block_row});
  }

  emit({"mov.u32", "%v0", pick({"%id", "%x", "%column", "%u0"})});
  emit({"ld.global.u32", "%v1", address("%input", "%id", 4, kPermutationBytes)});
  emit({"mad.lo.u32", "%v2", pick({"%id", "%y", "%thread", "%block"}), below(100), "%u1"});
  emit({"mov.u32", "%v3", below(4)});
  emit({"cvt.u64.u32", "%w", "%v2"});
  emit({"cvt.rn.f32.u32", "%real", "%x"});
  lay_out_memory();
}

void Generator::write_epilogue() {
  for (int i = 0; i < kVariables + kUniforms + 2; ++i) {
    current_ = &program_.epilogue.emplace_back();
    Text where = address("%output", "%id", 8, allocate(false, 8 * grid_threads_));
    if (i < kVariables) {
      emit({"st.global.u32", where, "%v" + std::to_string(i)});
    } else if (i < kVariables + kUniforms) {
      emit({"st.global.u32", where, "%u" + std::to_string(i - kVariables)});
    } else if (i == kVariables + kUniforms) {
      emit({"st.global.u64", where, "%w"});
    } else {
      Text is_number = compute('p', {"setp.num.f32", "%real", "%real"});  // A NaN's payload is not specified.
      emit({"@" + is_number + " st.global.f32", where, "%real"});
    }
    if (one_in(3)) program_.epilogue.pop_back();
  }
}

std::vector<Statement> Generator::body(const Context& context, int statements) {
  std::vector<Statement> result;
  do result.push_back(statement(context));
  while (--statements > 0 && budget_ > 0);
  return result;
}

// A kind that is not legal here writes nothing, and another is drawn.
Statement Generator::statement(const Context& context) {
  Statement result;
  Statement* outer = std::exchange(current_, &result);
  --budget_;
  while (result.text[0].empty()) (this->*pick(kinds_))(context);
  current_ = outer;
  return result;
}

void Generator::emit(std::initializer_list<Operand> words) {
  Text& text = current_->text.back();
  size_t index = 0;
  for (const Operand& word : words) text += (index == 0 ? "  " : index == 1 ? " " : ", ") + word.text, ++index;
  text += ";\n";
}

Generator::Text Generator::compute(char kind, std::initializer_list<Operand> words) {
  Text result = fresh(kind), operands = result;
  for (const Operand* word = words.begin() + 1; word != words.end(); ++word) operands += ", " + word->text;
  emit({*words.begin(), operands});
  return result;
}

Generator::Text Generator::value(const Context& context) {
  switch (below(8)) {
    case 0: return uniform_value(context);
    case 1: return pick({"%x", "%y", "%z", "%lane", "%thread", "%id", "%column", "%row"});
    case 2: return context.counters.empty() ? variable() : pick(context.counters);
    case 3: return patterned_value(context);
    default: return variable();
  }
}

// Index arithmetic, in which the SIMD scheduler looks for strides and for values that a part of a warp shares.
Generator::Text Generator::patterned_value(const Context& context) {
  Text result = pick({"%x", "%x", "%y", "%thread", "%id", "%column", "%lane"});
  for (uint32_t steps = 1 + below(3); steps > 0; --steps) {
    int power = 1 << below(8);
    switch (below(10)) {
      case 0: result = compute('r', {pick({"shr.u32", "shr.s32", "shl.b32"}), result, below(7)}); break;
      case 1: result = compute('r', {pick({"div.u32", "rem.u32", "div.s32", "rem.s32"}), result, power}); break;
      case 2:
        result = compute('r', {pick({"and.b32", "or.b32", "xor.b32"}), result, pick({power, power - 1, -power, -1})});
        break;
      case 3: result = compute('r', {"mul.lo.s32", result, pick({-1, -2, 2, 3, 4, 33, 1 << 27})}); break;
      case 4:
        result = compute('r', {"add.s32", result, pick({1, -1, power, -power, 120, 32760, INT32_MAX - 40})});
        break;
      case 5: result = compute('r', {pick({"cvt.s32.s8", "cvt.u32.u8", "cvt.s32.s16", "cvt.u32.u16"}), result}); break;
      case 6: result = compute('r', {"mad.lo.s32", one_in(2) ? "%y" : uniform_value(context), power, result}); break;
      case 7:
      case 8:
        result = compute('r', {pick({"div.u32", "rem.u32", "div.s32", "rem.s32", "xor.b32", "min.s32", "max.s32",
                                     "max.u32", "mul.lo.s32"}),
                               result, one_in(4) ? std::to_string(250 + below(20)) : uniform_value(context)});
        break;
      default: result = compute('r', {pick({"add.s32", "sub.s32", "or.b32"}), uniform_value(context), result});
    }
  }
  return result;
}

Generator::Text Generator::uniform_value(const Context& context) {
  if (!context.uniform_counters.empty() && one_in(2)) return pick(context.uniform_counters);
  if (one_in(4)) return compute('r', {"mov.b32", pick<int>({0, 1, 2, 3, 7, 31, 32, 255, -1, INT32_MIN, INT32_MAX})});
  return pick({"%u0", "%u0", "%u1", "%u1", "%block", "%threads"});
}

Generator::Text Generator::condition(const Context& context, bool uniform) {
  auto operand = [&] { return uniform ? uniform_value(context) : value(context); };
  switch (below(uniform ? 3 : 9)) {
    case 7:
    case 8: {  // A test for an edge of the data.
      Text index = compute('r', {"add.s32", pick({"%id", "%column"}), pick({0, 1, -1, -40, INT32_MAX - 40})});
      if (one_in(3))
        index = compute('r', {pick({"min.s32", "max.s32", "max.u32", "or.b32"}), index, pick({"%row", "%u1"})});
      return compute('p', {"setp." + Text(pick({"lt", "le", "gt", "ge"})) + pick({".s32", ".u32"}), index,
                           one_in(2) ? uniform_value(context) : std::to_string(pick({-2, -1, 0, 1, 40, 100}))});
    }
    case 5:
      return compute('p', {pick({"setp.lt.s32", "setp.lt.u32", "setp.le.s32", "setp.gt.u32", "setp.eq.u32"}),
                           patterned_value(context), pick({-1, 0, 1, 7, 8, 16, 31, 32, 63, 128})});
    case 0: return compute('p', {pick({"setp.lt.s32", "setp.ge.u32", "setp.ne.u32"}), operand(), operand()});
    case 1:
    case 2:
      return compute('p', {pick({"setp.eq.u32", "setp.ne.u32"}),
                           compute('r', {"and.b32", operand(), pick({1, 2, 3, 5, 16, 32, 96})}), 0});
    case 3: return compute('p', {pick({"setp.lt.s32", "setp.lt.u32", "setp.ge.s32"}), pick({"%id", "%column"}), "%u0"});
    case 4:
      return compute('p', {pick({"setp.lt.u32", "setp.gt.s32", "setp.eq.u32", "setp.ne.u32"}),
                           pick({"%x", "%y", "%thread", "%lane"}), pick({0, 0, 1, 5, 16, 31, 32, 64})});
    default:
      return compute(
          'p', {pick({"and.pred", "or.pred", "xor.pred"}), condition(context, one_in(2)), condition(context, false)});
  }
}

void Generator::mix_in(const Text& word) {
  Text target = variable();
  if (one_in(3))
    emit({"mov.b32", target, word});
  else
    emit({pick({"add.u32", "xor.b32"}), target, target, word});
}

void Generator::integer_arithmetic(const Context& context) {
  switch (below(8)) {
    case 0: return emit({"mad.lo.s32", variable(), value(context), below(40), value(context)});
    case 1: return emit({"selp.b32", variable(), value(context), value(context), condition(context, one_in(3))});
    case 2:
      return emit({pick({"popc.b32", "clz.b32", "brev.b32", "abs.s32", "cvt.s32.s8"}), variable(), value(context)});
    case 3:
      return emit(
          {pick({"shl.b32", "shr.u32", "shr.s32", "div.u32", "rem.s32"}), variable(), value(context), 1 + below(33)});
    case 4: return emit({"@" + condition(context, one_in(3)) + " add.u32", variable(), value(context), value(context)});
    default:
      emit({pick({"add.s32", "add.s32", "sub.s32", "mul.lo.s32", "xor.b32", "and.b32", "or.b32", "min.s32", "max.u32",
                  "mul.hi.u32", "shl.b32", "shr.s32", "div.s32", "rem.u32"}),
            variable(), value(context), value(context)});
  }
}

void Generator::wide_arithmetic(const Context& context) {
  Text other = compute('l', {pick({"mul.wide.s32", "mul.wide.u32"}), value(context), value(context)});
  emit({pick({"add.s64", "sub.s64", "xor.b64", "mul.lo.u64", "mul.hi.u64", "max.s64", "rem.u64"}), "%w", "%w", other});
  if (one_in(2)) mix_in(compute('r', {"cvt.u32.u64", compute('l', {"shr.u64", "%w", below(40)})}));
}

void Generator::float_arithmetic(const Context& context) {
  Text other = compute('f', {"cvt.rn.f32.s32", value(context)});
  switch (below(4)) {
    case 0: emit({"fma.rn.f32", "%real", "%real", "0f3f000000", other}); break;
    case 1: {
      Text product = compute('d', {"mul.rn.f64", compute('d', {"cvt.f64.f32", "%real"}), "0d3fd5555555555555"});
      emit({"cvt.rn.f32.f64", "%real", product});
      break;
    }
    default: emit({pick({"add.rn.f32", "mul.rn.f32", "div.rn.f32", "min.f32", "sub.rn.f32"}), "%real", "%real", other});
  }
  if (one_in(2)) mix_in(compute('r', {"cvt.rzi.s32.f32", "%real"}));
}

void Generator::uniform_arithmetic(const Context& context) {
  if (!context.whole_block) return;
  Text target = pick({"%u0", "%u1"});
  if (one_in(2)) return emit({pick({"add.u32", "xor.b32", "mul.lo.u32"}), target, target, uniform_value(context)});
  emit({"ld.global.u8", target, address("%input", compute('r', {"and.b32", uniform_value(context), 1023}), 4, 0)});
}

}  // namespace heddle::fuzz
