#pragma once

#include "frontend/dialect/lessons.h"
#include "frontend/dialect/token_editor.h"

namespace heddle::frontend {

/// Applies the lessons that are edits of the source.
Tokens apply_lessons(const Tokens& tokens, clang::Preprocessor& preprocessor, const Lessons& lessons);

/// The markers that are put just inside the braces of a function with Lesson::NamesOtherSide.
inline constexpr const char* kStartOfBody = "__heddle_start_of_body";
inline constexpr const char* kEndOfBody = "__heddle_end_of_body";

}  // namespace heddle::frontend
