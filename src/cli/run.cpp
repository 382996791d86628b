#include "cli/commands.h"
#include "cli/program.h"

namespace heddle::cli {

Status run(const Arguments& arguments) {
  HEDDLE_ASSIGN(Program program, Program::build("run", arguments));
  return program.become();
}

}  // namespace heddle::cli
