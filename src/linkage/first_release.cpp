// Such a copy starts by calling the function that the first note of its name points at, which gives it the runtime to
// use. A thin library has a note of that name too, only to learn that this has happened.
#include "linkage/first_release.h"

#include <algorithm>

#include "backend/errors.h"
#include "os/loader.h"

#define HEDDLE_FIRST_RELEASE_NOTE "Heddle runtime 0.1.0"
#define HEDDLE_LOOKOUT_NOTE "Heddle lookout"

HEDDLE_NOTE(HEDDLE_FIRST_RELEASE_NOTE, heddle_lookout);
HEDDLE_NOTE(HEDDLE_LOOKOUT_NOTE, heddle_lookout);

namespace heddle::linkage {
namespace {

bool is_first_release(void* note) { return !std::ranges::count(os::find_notes(HEDDLE_LOOKOUT_NOTE), note); }

void mention_two_runtimes(const void* note) {
  hint("`" + os::file_holding(note).string() +
       "` holds the runtime of Heddle 0.1.0, which cannot share device memory with newer code; link it again");
}

}  // namespace

void mention_earlier_first_release() {
  std::vector<void*> notes = os::find_notes(HEDDLE_FIRST_RELEASE_NOTE);
  if (!notes.empty() && is_first_release(notes.front())) mention_two_runtimes(notes.front());
}

extern "C" [[gnu::visibility("hidden"), gnu::used]] void* heddle_lookout() {
  std::vector<void*> notes = os::find_notes(HEDDLE_FIRST_RELEASE_NOTE);
  void* first = *std::ranges::find_if(notes, is_first_release);  // The caller is among them.
  mention_two_runtimes(first);
  return reinterpret_cast<void* (*)()>(first)();
}

}  // namespace heddle::linkage
