#!/usr/bin/env bash
# Installs llama.cpp, Ollama and a very small model for `./dev test-model`, unless they are there already.
set -euo pipefail
source "$(dirname "$0")/toolchain.sh"

dir="$TABWRIGHT_CACHE/local-model"
mkdir -p "$dir"

need() {
  [ -x "$dir/$1/bin/$2" ] || conda_create "$dir/$1" "$3" || {
    echo "Could not install $3. Install micromamba, or check the connection to conda-forge, and run this again." >&2
    exit 1
  }
}
need llama llama-server 'llama.cpp=*=cpu*'
need ollama ollama 'ollama=0.24.0=cpu*'
[ ! -f "$dir/model.gguf" ] || exit 0

need hub python huggingface_hub
"$dir/hub/bin/python" - "$dir/weights" <<'PYTHON'
import sys
from huggingface_hub import snapshot_download

snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", local_dir=sys.argv[1], allow_patterns=["*.json", "*.txt", "*.safetensors"])
PYTHON

# Ollama converts the weights to GGUF, which spares installing PyTorch for llama.cpp's own converter.
source "$(dirname "$0")/ollama.sh"
ollama_create converted "$dir/weights"
converted=$("${ollama[@]}" show --modelfile converted | sed -n 's/^FROM //p')
"$dir/llama/bin/llama-quantize" --override-kv tokenizer.ggml.pre=str:smollm "$converted" "$dir/part.gguf" Q8_0 >"$dir/quantize.log" 2>&1
ollama_create smol "$dir/part.gguf"
"${ollama[@]}" rm converted >/dev/null 2>&1
mv "$dir/part.gguf" "$dir/model.gguf"
rm -rf "$dir/weights"
