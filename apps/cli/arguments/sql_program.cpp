#include "apps/cli/arguments/sql_program.hpp"

#include <unistd.h>

#include "apps/lib/client/installation.hpp"
#include "protocol/os/exec.hpp"

namespace ringtail::cli {

Result<> become_sql_program(Invocation& call) {
  const Result<std::string> program = installed_program("ringtail-sql");
  if (!program) {
    return fail(ErrorCode::not_found,
                "this needs DuckDB: install the package ringtail-sql, or build with ./dev where "
                "micromamba, mamba or conda is in PATH");
  }
  Words command{*program};
  command.insert(command.end(), call.command_line.begin(), call.command_line.end());
  ::execv(program->c_str(), exec_vector(command).data());
  return fail_errno("cannot run " + quote(*program));
}

bool exports_parquet(const Flags& flags) {
  return flags.has("--format") ? flags.value("--format") == "parquet"
                               : flags.value("--output").value_or("").ends_with(".parquet");
}

}  // namespace ringtail::cli
