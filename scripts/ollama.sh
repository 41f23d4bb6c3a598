# Runs the Ollama that is installed in $dir, on a free port, until the script that sources this ends.

port=$("$dir/hub/bin/python" -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
export OLLAMA_HOST="127.0.0.1:$port" OLLAMA_MODELS="$dir/ollama-models" OLLAMA_NO_CLOUD=1
ollama=(env HOME="$dir" "$dir/ollama/bin/ollama")
"${ollama[@]}" serve >"$dir/ollama.log" 2>&1 &
server=$!
trap 'kill "$server"' EXIT
for _ in $(seq 120); do "${ollama[@]}" list >/dev/null 2>&1 && break || sleep 0.5; done

# Usage: ollama_create NAME WEIGHTS [THE REST OF THE MODELFILE]
ollama_create() {
  printf 'FROM %s\n%s\n' "$2" "${3:-}" >"$dir/Modelfile"
  "${ollama[@]}" create "$1" -f "$dir/Modelfile" 2>>"$dir/ollama.log" || {
    echo "Ollama could not import $2. See $dir/ollama.log." >&2
    exit 1
  }
}
