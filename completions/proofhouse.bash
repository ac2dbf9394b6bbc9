# shellcheck shell=bash
# Completion for proofhouse and assay. The program lists its own commands and options.

_proofhouse() {
    local current=${COMP_WORDS[COMP_CWORD]} word _
    COMPREPLY=()
    while IFS=$'\t' read -r word _; do
        if [[ $word == '*' ]]; then
            # With no other match, the shell completes files by itself, and knows about quoting.
            ((${#COMPREPLY[@]} > 0)) || continue
            compopt -o filenames 2>/dev/null
            mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
        elif [[ $word == "$current"* && ($word != -* || $current == -*) ]]; then
            COMPREPLY+=("$word")
        fi
    done < <("${1/#\~/$HOME}" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" 2>/dev/null)
}

complete -o default -F _proofhouse proofhouse assay
