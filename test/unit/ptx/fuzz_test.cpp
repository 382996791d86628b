// Any text ends in a module or in a located error, and any module in valid IR or in a located error.
// `--gtest_random_seed=N` picks other inputs; `--gtest_repeat=N --gtest_shuffle` goes through N seeds.
#include <gtest/gtest.h>

#include <random>
#include <sstream>

#include "lowering.h"
#include "ptx/parser.h"

namespace heddle {
namespace {

// Spaces part its tokens, which are what the mutations move.
const std::string kDeclarations = R"(.version 8.5 .target sm_80 .address_size 64 .file 1 "a.cu"
  .extern .func ( .param .b64 x ) malloc ( .param .b64 n ) ;
  .global .align 8 .u32 g [ 2 ] [ 2 ] = { { 1 , 2 } , { 3 << 1 } } ; .const .f32 c = 1.5 ; .shared .b8 s [ 64 ] ;
  .func ( .reg .b32 y ) f ( .param .b8 x [ 12 ] , .reg .pred q ) { @ q ld.param.b32 y , [ x + 8 ] ; ret ; }
  .func ( .reg .b32 y ) same ( .param .b8 x [ 12 ] , .reg .pred q ) ; .alias same , f ;
  .global .u64 t [ ] = { f , generic ( g ) + 4 , 0xFF00 ( g ) } ;
  .entry k ( .param .u64 a ) .maxntid 32 , 2 {
  .reg .pred p ; .reg .b8 o ; .reg .b16 h ; .reg .b32 r , %r < 4 > ; .reg .b64 d ; .reg .b128 w ; .reg .v2 .f32 v ;
  .local .b8 l [ 16 ] ; .param .b8 u [ 12 ] ; top : list : .branchtargets top , end ; .loc 1 2 3
)";

const std::string kBody = R"(ld.param.u64 d , [ a ] ; mov.u32 %r1 , %tid.x ; setp.lt.and.u32 p | p , r , 5 , ! p ;
  @ p bra end ; st.shared.v2.f32 [ s + 8 ] , v ; mov.b64 { r , _ } , d ; add.f32 v.x , v.y , 0f3F800000 ;
  { .param .b64 n ; call ( n ) , malloc , ( 8 ) ; shape : .callprototype ( .reg .b32 _ ) _ ( ) ;
  st.param.b32 [ u ] , r ; @ ! p call ( r ) , d , ( u , p ) , shape ; call ( r ) , same , ( u , 1 ) ; }
  cvta.local.u64 d , l ; ld.const.f32 r , [ c ] ; brx.idx r , list ; end : } .section .debug_str { .b8 0 }
)";

struct Row {
  std::string mnemonic, modifiers, types, operands;
};

const Row kRows[] = {
#define PTX_OP(mnemonic, modifiers, types, operands, effect, lowering) {mnemonic, modifiers, types, operands},
#include "ptx/instructions.def"
};

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> words;
  std::istringstream stream(text);
  for (std::string word; std::getline(stream, word, separator);)
    if (!word.empty()) words.push_back(word);
  return words;
}

class Fuzz : public testing::Test {
 protected:
  size_t below(size_t limit) { return random_() % limit; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  static void expect_located(const Status& status) {
    EXPECT_TRUE(status.message().starts_with("line ")) << status.message();
  }

  void try_text(const std::string& text) {
    SCOPED_TRACE(text);
    Result<ptx::Module> module = ptx::parse(text), outline = ptx::parse_declarations(text);
    if (!outline.ok()) expect_located(outline.status());
    if (!module.ok()) return expect_located(module.status());
    ASSERT_TRUE(outline.ok()) << outline.status().message();
    ASSERT_EQ(outline->variables.size(), module->variables.size());
    const ptx::Function* kernel = module->find_kernel("k");
    if (!kernel) return;
    EXPECT_EQ(outline->find_kernel("k")->static_shared_bytes, kernel->static_shared_bytes);
    Status status = lower_and_verify(*module, "k");
    if (status.ok())
      ++lowered_;
    else
      expect_located(status);
  }

  int lowered_ = 0;

 private:
  std::mt19937 random_{uint32_t(GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed()
                                                        : GTEST_FLAG_GET(random_seed))};
};

TEST_F(Fuzz, MutatedModules) {
  const std::vector<std::string> original = split(kDeclarations + kBody, ' ');
  const std::vector<std::string> extremes = {"0",  "-1", "18446744073709551615", "99999999999999999999", "1e999",
                                             "/*", "\""};
  try_text(kDeclarations + kBody);
  ASSERT_EQ(lowered_, 1);
  for (int trial = 0; trial < 6000 && !HasFailure(); ++trial) {
    std::vector<std::string> tokens = original;
    for (size_t edits = 1 + below(2); edits--;) {
      std::string& token = tokens[below(tokens.size())];
      switch (below(6)) {
        case 0: token.clear(); break;
        case 1: token += " " + pick(original); break;
        case 2: token = pick(extremes); break;
        case 3: token.insert(below(token.size() + 1), 1, char(below(256))); break;
        default: token = pick(original);
      }
    }
    if (below(20) == 0) tokens.resize(below(tokens.size()));
    std::string text;
    for (const std::string& token : tokens) text += token + " ";
    try_text(text);
  }
  EXPECT_GT(lowered_, 50);
}

TEST_F(Fuzz, EveryRowWithArbitraryOperands) {
  const std::vector<std::string> operands = split(
      "r r r r d d h p o w v -r !p r.b1 r.h32 r+4 _ 0 4 -1 1.5 0f00000000 g s l u a f k top list %laneid %tid r|p "
      "[d] [r+4] [g] [s] [l] [u] [u+12] [a] [8] [f] [p] [d,{r,r}] [d,r] [g,{r}] {} {r} {u} {h,h} {r,r} {d,d} {r,r,r,r} "
      "{r,r,r,r,r,r,r,r} {r,r,r,r}|p",
      ' ');
  for (int round = 0; round < 40; ++round) {
    for (const Row& row : kRows) {
      std::string line = (below(4) ? "" : "@p ") + row.mnemonic;
      for (std::string group : split(row.modifiers + " " + row.types, ' ')) {
        bool is_optional = group.ends_with('?');
        group.resize(group.size() - is_optional);
        if (!is_optional || below(2)) line += "." + pick(split(group, '|'));
      }
      const char* separator = " ";
      for (const std::string& rule : split(row.operands, ','))
        if (!rule.ends_with('?') || below(2)) line += std::exchange(separator, ", ") + pick(operands);
      try_text(kDeclarations + line + "; end: }");
      if (HasFailure()) return;
    }
  }
  EXPECT_GT(lowered_, 200);
}

}  // namespace
}  // namespace heddle
