# shellcheck shell=bash
# Bash completion for vbake. It reads --help, so it cannot fall behind the flags.
_vbake() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} help choices=
  if [[ $COMP_CWORD -eq 1 ]]; then
    choices=$("$1" --help | sed -n '/^Subcommands:/I,/^$/s/^  \([a-z][a-z]*\) .*/\1/p')" --help --version"
  else
    help=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -E '^ {2,10}-')
    if [[ $word == -* ]]; then
      choices=$(awk '{ print $1 }' <<<"$help" | grep -oE -- '--[a-z0-9-]+')
    elif [[ $before == --* ]]; then
      choices=$(grep -oE -- "$before [a-z]+(\|[a-z]+)+" <<<"$help" | cut -d ' ' -f 2 | tr '|' ' ')
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _vbake vbake
