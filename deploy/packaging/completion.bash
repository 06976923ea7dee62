# shellcheck shell=bash
# Completes minispark's subcommands and flags from its own help, and else file names.
_minispark() {
  local current=${COMP_WORDS[COMP_CWORD]} command=("$1") word help choices
  help=$("$1" --help)
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == [a-z]* && $help == *$'\nSubcommands:'*$'\n  '"$word "* ]] || break
    command+=("$word")
    help=$("${command[@]}" --help)
  done
  if [[ $current == -* ]]; then
    choices=$(sed -n 's/^  \(-.,\)\?\(--\?[a-z-]\+\).*/\2/p' <<<"$help")
  else
    choices=$(sed -n '/^Subcommands:/,$ s/^  \([a-z]\+\).*/\1/p' <<<"$help")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
}
complete -o default -F _minispark minispark
