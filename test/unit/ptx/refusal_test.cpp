#include <gtest/gtest.h>

#include "lowering.h"
#include "ptx/parser.h"

namespace heddle {
namespace {

/// Why a kernel with `statement` on line 9 is refused. Another kernel of the same module must still lower.
std::string refusal_of(const std::string& statement) {
  Result<ptx::Module> module = ptx::parse(R"(.version 8.5
      .target sm_90
      .extern .func missing();
      .extern .global .u32 elsewhere;
      .func takes_word(.param .b32 x) {}
      .entry fine() { ret; }
      .entry refused(.param .u32 n) {
        .reg .b32 r; .reg .b64 d; .reg .pred p; .param .b64 wide; .shared .u32 s;
      )" + statement + "}");
  if (!module.ok()) return "does not parse: " + module.status().message();
  EXPECT_TRUE(lower_and_verify(*module, "fine").ok());
  return lower_and_verify(*module, "refused").message();
}

TEST(Lowering, RefusesNewerPtxByName) {
  EXPECT_EQ(refusal_of("tcgen05.fence::before_thread_sync;"),
            "line 9: `tcgen05.fence::before_thread_sync`: this instruction is not supported on the CPU, which runs PTX "
            "up to sm_90a");
  EXPECT_EQ(refusal_of("cvt.rn.satfinite.e2m1x2.f32 r, r, r;"),
            "line 9: `cvt.rn.satfinite.e2m1x2.f32`: `.e2m1x2` is not supported here; the CPU runs PTX up to sm_90a");
  EXPECT_EQ(refusal_of("mov.u32 r, %current_graph_exec;"),
            "line 9: `mov.u32`: `%current_graph_exec` is not supported on the CPU");
}

TEST(Lowering, RefusesWhatIsNotDefined) {
  EXPECT_EQ(refusal_of("call missing;"), "line 9: `call`: function `missing` is declared but not defined");
  EXPECT_EQ(refusal_of("ld.u32 r, [elsewhere];"), "line 9: `ld.u32`: variable `elsewhere` is declared but not defined");
}

TEST(Lowering, RefusesMalformedOperands) {
  EXPECT_EQ(refusal_of("add.u32 r, r;"), "line 9: `add.u32`: it takes 3 operands, not 2");
  EXPECT_EQ(refusal_of("add.u32 r, r, d;"), "line 9: `add.u32`: a `.b64` register cannot be a `.u32` operand");
  EXPECT_EQ(refusal_of("add.u32 1, r, r;"), "line 9: `add.u32`: a result must be a register");
  EXPECT_EQ(refusal_of("ld.v2.u32 {r, r, r}, [d];"), "line 9: `ld.v2.u32`: expected a vector of 2 elements");
  EXPECT_EQ(refusal_of("ld.global.u32 r, [s];"), "line 9: `ld.global.u32`: the variable is in another state space");
  EXPECT_EQ(refusal_of("st.param.u32 [wide+8], r;"), "line 9: `st.param.u32`: the access is outside the parameter");
  EXPECT_EQ(refusal_of("st.param.u32 [n], r;"),
            "line 9: `st.param.u32`: a kernel's parameters and constant variables cannot be written");
  EXPECT_EQ(refusal_of("call takes_word, (wide);"),
            "line 9: `call`: the arguments or results do not match those of `takes_word`");
}

}  // namespace
}  // namespace heddle
