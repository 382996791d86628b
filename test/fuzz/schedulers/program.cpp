#include "program.h"

namespace heddle::fuzz {
namespace {

using Body = std::vector<Statement>;

void print(const Body& body, std::string& ptx) {
  for (const Statement& statement : body) {
    for (size_t i = 0; i < statement.text.size(); ++i) {
      ptx += statement.text[i];
      if (i < statement.bodies.size()) print(statement.bodies[i], ptx);
    }
  }
}

bool shrink_body(Body& body, const std::function<bool()>& still_fails) {
  bool shrunk = false;
  for (size_t i = body.size(); i-- > 0;) {
    const Body original = body;
    std::vector<Body> replacements = {{}};
    if (body[i].can_unwrap) replacements.insert(replacements.end(), body[i].bodies.begin(), body[i].bodies.end());
    bool replaced = false;
    for (const Body& replacement : replacements) {
      body.insert(body.erase(body.begin() + i), replacement.begin(), replacement.end());
      replaced = still_fails();
      if (replaced) break;
      body = original;
    }
    shrunk |= replaced;
    if (!replaced)
      for (Body& nested : body[i].bodies) shrunk |= shrink_body(nested, still_fails);
  }
  return shrunk;
}

}  // namespace

std::string Program::ptx() const {
  std::string text = prologue;
  print(body, text);
  print(epilogue, text);
  return text + "  ret;\n}\n";
}

Program shrink(Program program, const std::function<bool(const Program&)>& still_fails) {
  Program one_block = program;
  one_block.grid = {1, 1, 1};
  if (still_fails(one_block)) program = one_block;
  auto fails = [&] { return still_fails(program); };
  for (bool shrunk = true; shrunk;) {
    shrunk = shrink_body(program.body, fails);
    shrunk |= shrink_body(program.epilogue, fails);
  }
  return program;
}

}  // namespace heddle::fuzz
