#!/bin/bash
# Writes the manual page from the command's own help: write_manual.sh MINISPARK OUT.gz
set -euo pipefail
minispark=$1

# describe WORD...: a section for that subcommand, and for each of its own.
describe() {
  local help name
  help=$("$minispark" "$@" --help)
  if (($#)); then
    printf '.SS "minispark %s"\n' "$*"
    # shellcheck disable=SC2016
    sed -E -n '
      s/\\/\\e/g; s/-/\\-/g; s/`([^`]*)`/\\fB\1\\fP/g
      1 { s/^/\\\&/p; d }
      /^Subcommands:/q
      /^  \\-h,/d
      /^Usage: / { s//.PP\n.B /p; d }
      s/^ {4,}/\\\&/p
      s/^  (\S+( \S+)*)  +(\S.*)/.TP\n.B \1\n\\\&\3/p
      s/^  (.*)/.TP\n.B \1/p' <<<"$help"
  fi
  sed -n '/^Subcommands:/,$ s/^  \([a-z]\+\).*/\1/p' <<<"$help" | while read -r name; do
    describe "$@" "$name"
  done
}

{
  echo ".TH MINISPARK 1 \"\" \"$("$minispark" --version)\""
  cat <<'EOF'
.SH NAME
minispark \- Apache Spark's model as a C++ cluster runtime
.SH SYNOPSIS
\fBminispark\fP \fICOMMAND\fP [\fIOPTION\fP...]
.SH COMMANDS
EOF
  describe
  cat <<'EOF'
.SH ENVIRONMENT
.TP
.B MINISPARK_STATE_DIR
The folder of the token, events and logs. By default \fI~/.local/state/minispark\fP.
.TP
.B MINISPARK_MASTER
The master of a job that names none.
.TP
.B PYSPARK_PYTHON
The Python of scripts and their tasks.
.SH "EXIT STATUS"
0 for success, 1 for a failure and 2 for a wrong command line. That of \fBsubmit\fP is the job's own.
.SH "SEE ALSO"
\fIshare/doc/minispark/README.md\fP in the prefix of the installation.
EOF
} | gzip -9 --no-name >"$2"
