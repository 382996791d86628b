// Each edit starts at the token at which clang reported its error. The helpers that edits call are in
// include/heddle/prelude.h.
#include "frontend/dialect/apply_lessons.h"

#include <clang/Lex/Preprocessor.h>

namespace heddle::frontend {
namespace {

using clang::Token;
namespace tok = clang::tok;

class Pupil : public TokenEditor {
 public:
  Pupil(const Tokens& tokens, clang::Preprocessor& preprocessor, const Lessons& lessons)
      : TokenEditor(tokens, preprocessor), lessons_(lessons) {}

  size_t apply_rule() {
    if (knows(next - 1, Lesson::VoidPointerEnd)) emit(")");
    if (next == dependent_template_) add_template();
    if (auto marker = markers_.find(next); marker != markers_.end()) {
      emit_marker(marker->second);
      emit(";");
    }
    for (Lesson lesson : lessons_.at(in[next].getLocation())) {
      if (size_t taken = apply(lesson)) return taken;
    }
    return 0;
  }

 private:
  bool knows(size_t index, Lesson lesson) const { return lessons_.has(at(index).getLocation(), lesson); }

  size_t apply(Lesson lesson) {
    switch (lesson) {
      case Lesson::NamesOtherSide: return mark_body();
      case Lesson::OfHostTemplate: return replace_spaces("__attribute__ ( ( host ) )");
      case Lesson::OfDeviceTemplate: return replace_spaces("__attribute__ ( ( device ) )");
      case Lesson::OfHostDeviceTemplate: return replace_spaces("__attribute__ ( ( host , device ) )");
      case Lesson::TruncatedPointer: return widen_cast();
      case Lesson::PointerAgainstZero: return type_null_pointer();
      case Lesson::VoidPointerBegin: emit(":: __heddle_in_bytes ("); return 0;
      case Lesson::InitializedVariableArray: return fill_array();
      case Lesson::DependentTemplate: return find_dependent_template();
      case Lesson::TemplateBeforeName: return add_template();
      case Lesson::DependentType: emit("typename"); return 0;
      case Lesson::MemberOfDependentBase: emit("this ->"); return 0;
      case Lesson::NeedlessTemplate: return drop_template();
      case Lesson::StaticMemberOfObject: return name_class_of_object();
      case Lesson::ParameterAsOwnDefault: return drop_default();
      case Lesson::MisplacedAlignment: return respell_alignment();
      default: return 0;
    }
  }

  size_t mark_body() {
    std::optional<size_t> body = body_of_function(in, next);
    if (!body || at(*body + 1).is(tok::r_brace)) return 0;
    markers_[*body + 1] = kStartOfBody;
    markers_[closing_bracket(in, *body)] = kEndOfBody;
    return 0;
  }

  /// The declaration has been emitted up to its name.
  size_t replace_spaces(llvm::StringRef spaces) {
    size_t start = out.size();
    while (start > 0 && out[start - 1].isNot(tok::kw_template)) start--;
    if (start + 1 < out.size() && out[start].is(tok::less)) start += 2;
    Tokens specifiers(out.begin() + static_cast<ptrdiff_t>(start), out.end());
    out.resize(start);
    emit(spaces);
    for (llvm::ArrayRef<Token> rest = specifiers; !rest.empty();) {
      bool is_space = frontend::is_attribute(rest, "host") || frontend::is_attribute(rest, "device");
      if (!is_space) out.push_back(rest.front());
      rest = rest.drop_front(is_space ? kAttributeTokens : 1);
    }
    return 0;
  }

  size_t widen_cast() {
    bool is_named = in[next].is(tok::kw_reinterpret_cast);
    if (!is_named && in[next].isNot(tok::l_paren)) return 0;
    size_t type = next + (is_named ? 2 : 1);
    size_t end = type;
    while (!at(end).isOneOf(is_named ? tok::greater : tok::r_paren, tok::eof)) end++;
    emit("(");
    copy(type, end);
    emit(") ( unsigned long )");
    return end + 1 - next;
  }

  bool is_zero(size_t index) const {
    if (at(index).is(tok::char_constant)) return preprocessor.getSpelling(at(index)) == "'\\0'";
    if (at(index).isNot(tok::numeric_constant))
      return at(index).isOneOf(tok::kw___null, tok::kw_nullptr, tok::kw_false);
    return preprocessor.getSpelling(at(index)).find_first_not_of("0.fFuUlL") == std::string::npos;
  }

  size_t type_null_pointer() {
    bool zero_is_first = !is_zero(next + 1);
    if (zero_is_first && !is_zero(next - 1)) return 0;
    if (zero_is_first) {
      out.pop_back();
    } else {
      out.push_back(in[next]);
    }
    emit("( const volatile void * ) nullptr");
    if (zero_is_first) out.push_back(in[next]);
    return zero_is_first ? 1 : 2;
  }

  /// `a[n] = {1, 2}` becomes `a[n], *unused = (fill(a, sizeof a, {1, 2}), nullptr)`, which leaves the declaration whole
  /// for the variables after it. The error is at the name, or at the length.
  size_t fill_array() {
    size_t value = next;
    for (int depth = 0; depth > 0 || !at(value).isOneOf(tok::l_brace, tok::string_literal); value++) {
      if (at(value).isOneOf(tok::semi, tok::eof)) return 0;
      depth += nesting_change(at(value));
    }
    size_t declarator_end = at(value - 1).is(tok::equal) ? value - 1 : value;
    size_t name = declarator_end - 1;
    for (int depth = 0; name > 0 && (depth < 0 || at(name).is(tok::r_square)); name--)
      depth += nesting_change(at(name));
    if (at(name).isNot(tok::identifier)) return 0;
    size_t end = closing_bracket(in, value) + 1;
    bool only_zeros = true;  // Then the elements may have variable lengths too.
    for (size_t i = value; i < end; i++)
      only_zeros &= is_zero(i) || at(i).isOneOf(tok::l_brace, tok::r_brace, tok::comma);

    std::string array = at(name).getIdentifierInfo()->getName().str();
    copy(next, declarator_end);
    emit(", * __heddle_filled_" + array + " __attribute__ ( ( unused ) ) = (");
    if (only_zeros) {
      emit("__builtin_memset ( ( void * ) " + array + " , 0 , sizeof " + array);
    } else {
      emit(":: __heddle_fill_array ( " + array + " , sizeof " + array + " ,");
      copy(value, end);
    }
    emit(") , nullptr )");
    return end - next;
  }

  /// The error is at the template's name, or at the start of its qualifier.
  size_t find_dependent_template() {
    size_t name = SIZE_MAX;
    for (size_t i = next, end = declaration_end(next); i < end; i++) {
      bool is_member = at(i - 1).isOneOf(tok::coloncolon, tok::period, tok::arrow);
      size_t after = at(i).is(tok::kw_operator) ? closing_bracket(in, i + 1) + 1 : i + 1;
      if (name == SIZE_MAX && is_member && at(i).isOneOf(tok::identifier, tok::kw_operator) && at(after).is(tok::less))
        name = i;
      if (name != SIZE_MAX && count_greater(at(i)) && at(i + 1).is(tok::l_paren)) dependent_template_ = name;
    }
    return dependent_template_ == next ? add_template() : 0;
  }

  size_t add_template() {
    if (out.back().isOneOf(tok::coloncolon, tok::period, tok::arrow)) emit("template");
    return 0;
  }

  size_t drop_template() {
    if (out.back().is(tok::kw_template)) out.pop_back();
    return 0;
  }

  size_t name_class_of_object() {
    if (knows(next, Lesson::NotStaticMember) || !at(next + 1).isOneOf(tok::period, tok::arrow) ||
        at(next + 2).isNot(tok::identifier))
      return 0;
    emit(at(next + 1).is(tok::arrow) ? ":: __heddle_class_of < decltype ( *" : ":: __heddle_class_of < decltype (");
    copy(next, next + 1);
    // The member takes the object's place, where a fault in it withdraws the lesson.
    emit(") > :: " + at(next + 2).getIdentifierInfo()->getName().str());
    return 3;
  }

  size_t drop_default() {
    bool is_own = at(next - 1).is(tok::equal) && at(next - 2).is(tok::identifier) && in[next].is(tok::identifier) &&
                  at(next - 2).getIdentifierInfo() == in[next].getIdentifierInfo();
    if (!is_own || !at(next + 1).isOneOf(tok::r_paren, tok::comma)) return 0;
    out.pop_back();
    return 1;
  }

  size_t respell_alignment() {
    if (in[next].isNot(tok::kw_alignas)) return 0;
    size_t end = closing_bracket(in, next + 1) + 1;
    emit("__attribute__ ( ( aligned");
    copy(next + 1, end);
    emit(") )");
    return end - next;
  }

  const Lessons& lessons_;
  size_t dependent_template_ = SIZE_MAX;
  std::map<size_t, const char*> markers_;  ///< By the index of the token that they come before.
};

}  // namespace

Tokens apply_lessons(const Tokens& tokens, clang::Preprocessor& preprocessor, const Lessons& lessons) {
  Pupil pupil(tokens, preprocessor, lessons);
  return pupil.run([&] { return pupil.apply_rule(); });
}

}  // namespace heddle::frontend
