#include "frontend/leading_includes.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>

namespace heddle::frontend {

using namespace clang;

LeadingIncludes leading_includes(const std::string& source, const std::vector<std::string>& wanted) {
  LangOptions language;
  language.LineComment = true;
  Lexer lexer(SourceLocation(), language, source.data(), source.data(), source.data() + source.size());
  LeadingIncludes found, in_folder;
  std::string text;
  Token token;
  for (lexer.LexFromRawLexer(token); token.is(tok::hash);) {
    lexer.LexFromRawLexer(token);
    if (token.isNot(tok::raw_identifier) || token.getRawIdentifier() != "include") break;
    lexer.LexIncludeFilename(token);
    if (token.isNot(tok::header_name) || token.getLiteralData()[0] != '<') break;
    std::string header(token.getLiteralData() + 1, token.getLength() - 2);
    unsigned end = lexer.getCurrentBufferOffset();
    lexer.LexFromRawLexer(token);
    if (!token.isAtStartOfLine() && token.isNot(tok::eof)) break;
    if (std::string line = "#include <" + header + ">\n"; text.find(line) == std::string::npos) text += line;
    if (llvm::is_contained(wanted, header)) found = {text, end};
    for (const std::string& folder : wanted)
      if (folder.ends_with('/') && header.starts_with(folder)) in_folder = {text, end};
  }
  return found.bytes ? found : in_folder;
}

}  // namespace heddle::frontend
