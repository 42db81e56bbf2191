# Completion for bash. `ringtail --complete` knows the commands, flags and names.
# shellcheck shell=bash

_ringtail() {
  # shellcheck disable=SC2034 # _init_completion sets all four.
  local cur prev words cword
  _init_completion -n =: || return

  local quoting='["'\''\\]' typed=("${words[@]:1:cword-1}" "$cur") kind place lead lines
  typed=("${typed[@]//$quoting/}")
  {
    read -r kind place
    IFS= read -r lead
    mapfile -t lines
  } < <("${words[0]/#\~/$HOME}" --complete "${typed[@]}" 2>/dev/null)

  if [[ $kind == command ]]; then
    # COMP_WORDS is also split at = and :, so the same place has another index there.
    local IFS='' offset=0 before
    before="${words[*]:0:place}"
    while [[ ${COMP_WORDS[*]:0:offset} != "$before" ]] && ((offset < COMP_CWORD)); do
      ((++offset))
    done
    IFS=$' \t\n'
    _command_offset "$offset"
    return
  fi

  local found=("${lines[@]%%$'\t'*}") whole=${typed[-1]} word
  cur=${cur#"$lead"}
  case $kind in
    files) _filedir ;;
    folders) _filedir -d ;;
    users) mapfile -t found < <(compgen -u -- "$cur") ;;
    groups) mapfile -t found < <(compgen -g -- "$cur") ;;
  esac
  # Readline replaces only $2, and quotes file names by itself.
  local kept=${whole%"${2//$quoting/}"}
  [[ $kind == f* ]] && compopt -o filenames 2>/dev/null
  for word in "${found[@]}"; do
    word=$lead$word
    word=${word#"$kept"}
    if [[ $kind != f* && $cur != [\"\']* && $word == *[^[:alnum:]_,:=./@%+-]* ]]; then
      printf -v word %q "$word"
    fi
    COMPREPLY+=("$word")
  done
}

complete -F _ringtail ringtail
