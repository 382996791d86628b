#include "ptx/parser.h"

#include <gtest/gtest.h>

#include <cstring>

#include "ptx/instructions.h"

namespace heddle::ptx {
namespace {

const std::string kHeader = ".version 8.5\n.target sm_80\n.address_size 64\n";

Module parsed(const std::string& text, Result<Module> (*parser)(std::string_view) = parse) {
  Result<Module> module = parser(kHeader + text);
  EXPECT_TRUE(module.ok()) << module.status().message();
  return module.ok() ? std::move(*module) : Module{};
}

std::string error_of(const std::string& text) { return parse(kHeader + text).status().message(); }

template <class T>
std::vector<T> value_of(const Variable& variable, std::vector<uint64_t> addresses = {}) {
  std::vector<T> value(variable.size / sizeof(T));
  write_initial_value(variable, addresses, reinterpret_cast<std::byte*>(value.data()));
  return value;
}

std::string repeated(const std::string& text, size_t count) {
  std::string result;
  while (count--) result += text;
  return result;
}

TEST(Parser, ReadsFilesAsEditorsSaveThem) {
  std::string text =
      "\xEF\xBB\xBF// \xC4\xE3\xBA\xC3\r\n.version 7.8\r\n.target sm_75, debug /* a\r\nb */\r\n.entry k() "
      "{\r\nret;\r\n}";
  Result<Module> module = parse(text + '\0');
  ASSERT_TRUE(module.ok()) << module.status().message();
  EXPECT_EQ(module->version, 78);
  EXPECT_EQ(module->target, 75);
  EXPECT_EQ(module->find_kernel("k")->instructions.at(0).line, 6);
}

TEST(Parser, EvaluatesConstantExpressions) {
  Module module = parsed(
      ".global .s64 x[] = {1 + 2 * 3, 010, 0b101, 0xFFU, -7 / 2, -8 >> 1, (.u64)-8 >> 62, 1 < 2 ? 5 : 6, !3, ~0 & "
      "WARP_SZ};\n.global .f32 y[] = {1.5, -0f40000000, 0d4010000000000000, 1e-1 * 5.0};");
  EXPECT_EQ(value_of<int64_t>(module.variables.at(0)), (std::vector<int64_t>{7, 8, 5, 255, -3, -4, 3, 5, 0, 32}));
  EXPECT_EQ(value_of<float>(module.variables.at(1)), (std::vector<float>{1.5, -2, 4, 0.5}));
}

TEST(Parser, PadsEachRowOfAnInitialiserWithZeros) {
  Module module = parsed(".const .u16 x[3][2] = {{1}, {2, 3}};");
  EXPECT_EQ(module.variables.at(0).space, StateSpace::Constant);
  EXPECT_EQ(value_of<uint16_t>(module.variables.at(0)), (std::vector<uint16_t>{1, 0, 2, 3, 0, 0}));
}

TEST(Parser, RelocatesAddressesWholeAndByteByByte) {
  Module module = parsed(
      ".func f();\n.global .attribute(.managed) .align 8 .u32 a[4];\n.global .u64 p[3] = {generic(a)+4, f, p};\n"
      ".global .u8 packed[3] = {9, 0xFF(generic(a)+1), 0xFF00(generic(a)+1)};");
  EXPECT_TRUE(module.variables.at(0).managed);
  EXPECT_EQ(module.variables.at(0).alignment, 8);
  EXPECT_EQ(value_of<uint64_t>(module.variables.at(1), {0x1200, 0x3400}),
            (std::vector<uint64_t>{0x1204, function_address(0), 0x3400}));
  EXPECT_EQ(value_of<uint8_t>(module.variables.at(2), {0x1200}), (std::vector<uint8_t>{9, 0x01, 0x12}));
  EXPECT_EQ(function_at(module, function_address(0)), module.functions.data());
  EXPECT_EQ(function_at(module, function_address(0) + 1), nullptr);
}

TEST(Parser, ADefinitionCompletesAnExternDeclaration) {
  Module module = parsed(".extern .global .u32 x[];\n.visible .global .u32 x[2] = {1, 2};\n.extern .global .u32 x[2];");
  ASSERT_EQ(module.variables.size(), 1);
  EXPECT_EQ(module.variables[0].linkage, Linkage::Visible);
  EXPECT_EQ(value_of<uint32_t>(module.variables[0]), (std::vector<uint32_t>{1, 2}));
}

TEST(Parser, BothParsersLayOutWhatAKernelCanReach) {
  std::string text = R"(
    .shared .b8 unused[1000];
    .shared .align 8 .b8 through_pointer[12];
    .extern .shared .b8 dynamic[];
    .func pointed_to() { .local .b8 frame[40]; st.shared.u8 [through_pointer], 0; }
    .func called() { .shared .b8 own[3]; st.shared.u8 [own], 0; st.shared.u8 [dynamic], 0; }
    .global .u64 table = pointed_to;
    .entry direct(.param .u8 a, .param .align 16 .b8 b[20], .param .u64 .ptr .global .align 1 c) .maxntid 64, 2 {
      .reg .u32 unused; mov.u32 unused, 0; call called;
    }
    .entry indirect() .reqntid 32 .minnctapersm 2 {
      .local .u32 x[2]; .reg .u64 %f; p: .callprototype _ (); call %f, (), p;
    })";
  for (auto parser : {parse, parse_declarations}) {
    Module module = parsed(text, parser);
    const Function &direct = *module.find_kernel("direct"), &indirect = *module.find_kernel("indirect");
    EXPECT_EQ(direct.parameters.at(1).offset, 16);
    EXPECT_EQ(direct.parameters.at(2).offset, 40);
    EXPECT_EQ(direct.parameter_bytes, 48);
    EXPECT_EQ(direct.max_threads, (std::array<uint32_t, 3>{64, 2, 1}));
    EXPECT_EQ(direct.declared_shared_bytes, 3);
    EXPECT_EQ(direct.static_shared_bytes, 16);
    EXPECT_EQ(direct.local_bytes, 0);
    EXPECT_EQ(indirect.static_shared_bytes, 12);
    EXPECT_EQ(indirect.local_bytes, 48);
    EXPECT_EQ(indirect.min_blocks_per_sm, 2);
    EXPECT_EQ(direct.instructions.empty(), parser == parse_declarations);
  }
}

TEST(Parser, ALabelBelongsToItsScope) {
  Module module = parsed(".entry k() { .reg .u32 L; { bra L; ret; L: { bra out; } } { L: bra L; } out: }");
  const Function& kernel = module.functions.at(0);
  auto target = [&](size_t index) {
    return kernel.labels[kernel.instructions.at(index).operands[0].index].instruction;
  };
  EXPECT_EQ(target(0), 2);
  EXPECT_EQ(target(2), 4);
  EXPECT_EQ(target(3), 3);
}

TEST(Parser, OnlyUsedRegistersOfARangeExist) {
  Module module =
      parsed(".entry k() { .reg .b32 %r<4000000000>; .reg .b64 %rd1<3>; mov.b64 %rd12, {%r0, %r3999999999}; }");
  EXPECT_EQ(module.functions.at(0).registers, (std::vector<Type>{Type::B64, Type::B32, Type::B32}));
}

TEST(Parser, ErrorsSayWhereAndWhat) {
  EXPECT_EQ(parse("int main() {}").status().message(),
            "line 1: expected `.version`, which starts a PTX module, found `int`");
  EXPECT_EQ(error_of(".entry k() {\nfrobnicate.u32 1;\n}"), "line 5: `frobnicate` is not a PTX instruction");
  EXPECT_EQ(error_of(".entry k() { .reg .b32 %r<2>;\nadd.u32 %r0, %r1, %r2; }"),
            "line 5: `add.u32`: `%r2` is not declared");
  EXPECT_EQ(error_of(".entry k() { .reg .b32 a;\nnot.b32 a a; }"), "line 5: `not.b32`: expected `,` or `;`, found `a`");
  EXPECT_EQ(error_of(".entry k() {\nbra nowhere;\n}"), "line 5: `nowhere` is not declared");
  EXPECT_EQ(error_of(".entry k() { L: L: }"), "line 4: label `L` is defined twice");
  EXPECT_EQ(error_of(".entry k() {}\n.entry k() {}"), "line 5: `k` is defined twice");
  EXPECT_EQ(error_of(".global .u8 x[1] = {1, 2};"), "line 4: `x` has more initial values than elements");
  EXPECT_EQ(error_of(".global .u8 x = 1 / 0;"), "line 4: a constant expression divides by zero");
  EXPECT_EQ(error_of("/* open"), "line 4: a comment is never closed");
  EXPECT_EQ(error_of("\x01"), "line 4: expected a directive, a variable or a function, found `\\x01`");
}

TEST(Parser, RefusesWhatIsPastItsLimits) {
  for (const std::string& text :
       {".entry k() " + repeated("{", 100000), ".global .u8 x = " + repeated("(", 100000),
        ".global .u8 x = " + repeated("-", 100000), ".global .u8 x = " + repeated("1?1:", 100000),
        ".entry k() { mov.b32 " + repeated("[{", 100000)})
    EXPECT_NE(error_of(text).find("nesting is deeper than the limit of 200"), std::string::npos) << text.substr(0, 30);
  for (const char* text :
       {".global .u64 x[4294967296][4294967296];", ".global .u8 x[-1];", ".global .align 1073741824 .u8 x;",
        ".entry k() { .local .u8 x[20000000]; }", ".global .u8 x[2][2000000000] = {{1}, {1}};"})
    EXPECT_NE(error_of(text).find("past the limit"), std::string::npos) << text;
}

TEST(Decode, TakesModifiersInAnyOrderAndTypesInTheirs) {
  Result<Form> form = decode("cvt.sat.rzi.u8.f32");
  ASSERT_TRUE(form.ok());
  EXPECT_TRUE(form->has("sat"));
  EXPECT_EQ(form->operands.at(0).type, Type::U8);
  EXPECT_EQ(form->operands.at(1).type, Type::F32);
  EXPECT_EQ(decode("mul.wide.s32")->operands.at(0).type, Type::S64);
  for (const char* opcode : {"mul.s32", "add.rn.rz.f32", "add.f32.f32", "cvt.u8.f32", "add"})
    EXPECT_FALSE(decode(opcode).ok()) << opcode;
}

}  // namespace
}  // namespace heddle::ptx
