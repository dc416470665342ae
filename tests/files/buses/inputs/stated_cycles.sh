# Usage: stated_cycles.sh FILE KERNEL PERCENT [OPTION...]
# Fails unless the one call of KERNEL takes at most the cycles that `synth` states, and at least PERCENT of them.
set -eu -o pipefail
file=$1 kernel=$2 percent=$3
shift 3
stated=$(cargo-rhls synth "$file" --top "$kernel" -o stated "$@" | sed -n '1s/.*at most \([0-9]*\) cycles.*/\1/p')
taken=$(cargo-rhls cosim "$file" --top "$kernel" "$@" 2>&1 | sed -n 's/.* passed: 1 call, \([0-9]*\) cycles\{0,1\}$/\1/p')
echo "$kernel $*: stated ${stated:-nothing}, took $taken"
[ "$taken" -le "$stated" ] && [ $((100 * taken)) -ge $((percent * stated)) ]
