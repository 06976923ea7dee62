#pragma once

#include "deploy/sql/statement_runner.h"

namespace minispark::sql {

// Runs what is typed at the terminal, until the input ends or says `exit` or `quit`.
void RunShell(const Session& session, const OutputFlags& flags);

}  // namespace minispark::sql
