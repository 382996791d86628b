// `inlined_at` names one call. The calls around that are those of the latest `.loc` at its position.
#include "ptx/inlined_calls.h"

#include <tuple>

#include "ptx/expression.h"
#include "ptx/lexer.h"

namespace heddle::ptx {

InlinedCalls find_inlined_calls(std::string_view text) {
  InlinedCalls calls;
  if (text.find("inlined_at") == std::string_view::npos) return calls;
  Lexer lexer(text);
  auto read_position = [&] {
    SourcePosition position;
    for (uint32_t* field : {&position.file, &position.line, &position.column}) *field = parse_count(lexer, UINT32_MAX);
    return position;
  };
  auto key_of = [](SourcePosition position) { return std::tuple(position.file, position.line, position.column); };
  std::map<decltype(key_of({})), const std::vector<SourcePosition>*> latest;
  for (std::vector<SourcePosition>* chain = nullptr; lexer.peek().kind != Token::Kind::End;) {
    uint32_t line = lexer.peek().line;
    if (lexer.accept(".loc")) {
      if (chain) latest[key_of(chain->front())] = chain;
      chain = &(calls[line] = {read_position()});
    } else if (chain && lexer.accept("inlined_at")) {
      SourcePosition call = read_position();
      auto outer = latest.find(key_of(call));
      std::vector around = outer == latest.end() ? std::vector{call} : *outer->second;
      chain->insert(chain->end(), around.begin(), around.end());
    } else {
      lexer.take();
    }
  }
  return calls;
}

}  // namespace heddle::ptx
