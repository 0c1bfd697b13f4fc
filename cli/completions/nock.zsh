#compdef nock
# zsh completion for nock. Commands and options come from the help, so they are never out of date.

local nock=$words[1] line
local -a entries match mbegin mend
local -A values=(
  --from '(csv tsv jsonl json arrow parquet)'
  --to '(table record jsonl json csv tsv arrow parquet)'
  --framing '(file stream)'
  --line-end '(lf crlf)'
  --compression '(none lz4 zstd snappy gzip brotli)'
  --limit 'compadd -S = depth fields metadata_bytes batch_bytes expanded_values expanded_bytes compression_ratio row_bytes'
)

if (( CURRENT == 2 )) || [[ $words[2] == help ]]; then
  for line in ${(f)"$($nock --help)"}; do
    [[ $line =~ '^  ([a-z]+) +(.*)' ]] && entries+=("$match[1]:$match[2]")
  done
  _describe command entries
  return
fi

for line in ${(f)"$($nock $words[2] --help 2>/dev/null)"}; do
  [[ $line =~ '^  (-.|  ). (--[a-z-]+) ([A-Z][A-Z,:=]*)? +(.*)' ]] || continue
  local about="[${match[4]//(#m)[][:]/\\$MATCH}]" value=
  [[ -n $match[3] ]] && value=":${match[3]//:/\\:}:${values[$match[2]]:- }"
  entries+=("*$match[2]${value:+=}$about$value")
  [[ $match[1] == -* ]] && entries+=("*$match[1]${value:++}$about$value")
done
shift words
(( CURRENT-- ))
_arguments -S $entries '*:file:_files'
