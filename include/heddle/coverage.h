// What clang's code for --coverage calls to write a .gcda file. g++ links its own library for that flag, which has none
// of it, so the front end includes this in the host pass.
//
// The file is a list of 32-bit words: a header, then records of a tag, a length and that many words. Every run of a
// program writes the same records, so an earlier run's counts lie where this run's go.
#pragma once

#include <stdio.h>
#include <stdlib.h>

namespace __heddle_coverage {

#define __HEDDLE_UNCOUNTED inline __attribute__((visibility("hidden"), no_profile_instrument_function))

// Under names of our own, since their headers would take names that the program may use.
int open_file(const char*, int, ...) __asm__("open");
int lock_file(int, int) __asm__("flock");
int truncate_file(int, long) __asm__("ftruncate");
int at_fork(void (*)(), void (*)(), void (*)()) __asm__("pthread_atfork");

struct Unit {
  void (*write)();
  void (*reset)();
  Unit* next;
};

struct State {
  Unit* units;
  FILE* file;
};

__HEDDLE_UNCOUNTED State& state() {
  static State state;
  return state;
}

/// What the file has at the place where the next write goes, or zero past its end.
template <class T>
__HEDDLE_UNCOUNTED T peek() {
  T value = 0;
  long place = ftell(state().file);
  fseek(state().file, place, SEEK_SET);
  if (fread(&value, sizeof value, 1, state().file) != 1) value = 0;
  fseek(state().file, place, SEEK_SET);
  return value;
}

template <class T>
__HEDDLE_UNCOUNTED void put(T value, bool is_count = false) {
  if (!state().file) return;
  T earlier = peek<T>();
  // Another build wrote the rest.
  if (!is_count && earlier != value) truncate_file(fileno(state().file), ftell(state().file)), fflush(state().file);
  if (is_count) value += earlier;
  fwrite(&value, sizeof value, 1, state().file);
}

#define __HEDDLE_GCOV extern "C" __HEDDLE_UNCOUNTED __attribute__((used))

__HEDDLE_GCOV void llvm_gcda_start_file(const char* path, unsigned version, unsigned checksum) {
  const int read_write_create = 0102, exclusively = 2;
  int descriptor = open_file(path, read_write_create, 0666);
  state().file = descriptor < 0 ? nullptr : fdopen(descriptor, "r+b");
  if (!state().file) return (void)fprintf(stderr, "heddle: cannot write the coverage counts to `%s`\n", path);
  lock_file(descriptor, exclusively);
  put(0x67636461U), put(version), put(checksum);
}

__HEDDLE_GCOV void llvm_gcda_emit_function(unsigned identifier, unsigned line_checksum, unsigned graph_checksum) {
  put(0x01000000U), put(3U), put(identifier), put(line_checksum), put(graph_checksum);
}

__HEDDLE_GCOV void llvm_gcda_emit_arcs(unsigned count, unsigned long* counters) {
  put(0x01a10000U), put(2 * count);
  for (unsigned i = 0; i < count; ++i) put(counters[i], true);
}

/// The number of runs, and a largest count that no reader uses.
__HEDDLE_GCOV void llvm_gcda_summary_info() { put(0xa1000000U), put(2U), put(1U, true), put(0U); }

__HEDDLE_GCOV void llvm_gcda_end_file() {
  put(0UL);
  if (state().file) fclose(state().file);
}

__HEDDLE_GCOV void llvm_writeout_files() {
  for (Unit* unit = state().units; unit; unit = unit->next) unit->write();
}

__HEDDLE_GCOV void llvm_reset_counters() {
  for (Unit* unit = state().units; unit; unit = unit->next) unit->reset();
}

__HEDDLE_GCOV void llvm_gcov_init(void (*write)(), void (*reset)()) {
  if (!state().units) atexit(llvm_writeout_files), at_fork(nullptr, nullptr, llvm_reset_counters);
  Unit* unit = static_cast<Unit*>(malloc(sizeof(Unit)));
  *unit = {write, reset, state().units};
  state().units = unit;
}

#undef __HEDDLE_GCOV
#undef __HEDDLE_UNCOUNTED

}  // namespace __heddle_coverage
