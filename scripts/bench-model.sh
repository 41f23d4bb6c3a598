#!/usr/bin/env bash
# Adds SmolLM3-3B to the Ollama of scripts/local-model.sh, unless it is there already. It needs 14 GB of disk for a while.
set -euo pipefail
scripts=$(dirname "$0")
source "$scripts/toolchain.sh"

dir="$TABWRIGHT_CACHE/local-model"
"$scripts/local-model.sh"
[ ! -d "$dir/ollama-models/manifests/registry.ollama.ai/library/smollm3" ] || exit 0

work="$dir/smollm3"
if [ ! -f "$work/model.gguf" ]; then
  "$dir/hub/bin/python" -m pip install --quiet gguf numpy ml_dtypes
  "$dir/hub/bin/python" - "$work/weights" <<'PYTHON'
import sys
from huggingface_hub import snapshot_download

snapshot_download("HuggingFaceTB/SmolLM3-3B", local_dir=sys.argv[1], allow_patterns=["*.json", "*.jinja", "*.safetensors"])
PYTHON
  "$dir/hub/bin/python" "$scripts/../bench/model/smollm3-to-gguf.py" "$work/weights" "$work/bf16.gguf"
  rm -rf "$work/weights"
  "$dir/llama/bin/llama-quantize" "$work/bf16.gguf" "$work/part.gguf" Q4_0 >"$dir/quantize.log" 2>&1
  rm "$work/bf16.gguf"
  mv "$work/part.gguf" "$work/model.gguf"
fi

source "$scripts/ollama.sh"
ollama_create smollm3 "$work/model.gguf" "$(cat "$scripts/../bench/model/smollm3.modelfile")"
rm -rf "$work"
