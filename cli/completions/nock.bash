# bash completion for nock. Commands and options come from the help, so they are never out of date.

_nock_values() {
    case $1 in
    --from) echo csv tsv jsonl json arrow parquet ;;
    --to) echo table record jsonl json csv tsv arrow parquet ;;
    --framing) echo file stream ;;
    --line-end) echo lf crlf ;;
    --compression) echo none lz4 zstd snappy gzip brotli ;;
    --limit) echo depth= fields= metadata_bytes= batch_bytes= expanded_values= expanded_bytes= compression_ratio= row_bytes= ;;
    esac
}

_nock() {
    local nock=$1 word=$2 before=$3 help words
    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
        words="$("$nock" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p') --help --version"
    else
        # bash splits --to=csv into three words.
        [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
        help=$("$nock" "${COMP_WORDS[1]}" --help 2>/dev/null)
        if [[ $before == -[nc] || ($before == --* && $help == *" $before "[A-Z]*) ]]; then
            words=$(_nock_values "$before")
            [[ $before == --limit ]] && compopt -o nospace 2>/dev/null
        elif [[ $word == -* ]]; then
            words=$(sed -n 's/^  ... \(--[a-z-]*\) .*/\1/p' <<<"$help")
        else
            compopt -o default 2>/dev/null
            COMPREPLY=()
            return
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}

complete -F _nock nock
