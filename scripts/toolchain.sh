# Finds or installs fit versions of Rust with its WebAssembly target, binaryen and just. Sourced by ./dev.
# What it installs goes into one folder outside the checkout, which is safe to delete.

export TABWRIGHT_CACHE="${TABWRIGHT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/tabwright}"

LEAST_RUST=1.95
LEAST_BINARYEN=121

# A source archive names the very versions that made its packages.
pinned() { sed -n "s/^$1=//p" tool-versions 2>/dev/null || true; }
PINNED_RUST=$(pinned rust)
PINNED_BINARYEN=$(pinned binaryen)

have() { command -v "$1" >/dev/null; }

version_of() { "$1" --version 2>/dev/null | grep -o '[0-9][0-9.]*' | sed -n 1p | grep .; }
rust_version() { version_of rustc; }
binaryen_version() { have wasm2js && version_of wasm-opt; }

# Usage: fits VERSION LEAST PINNED
fits() {
  if [ -n "$3" ]; then [ "$1" = "$3" ]; return; fi
  [ "$(printf '%s\n' "$1" "$2" | sort -t . -k 1,1n -k 2,2n -k 3,3n | sed -n 1p)" = "$2" ]
}

have_right_rust() { fits "$(rust_version)" "$LEAST_RUST" "$PINNED_RUST"; }

have_wasm_target() {
  have rustc && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown 2>/dev/null)" ]
}

# An older one cannot read the justfile.
have_recent_just() { just --summary >/dev/null 2>&1; }

have_right_tools() {
  have_right_rust && have_wasm_target && have_recent_just &&
    fits "$(binaryen_version)" "$LEAST_BINARYEN" "$PINNED_BINARYEN"
}

# Where rustup cannot download it hangs, so it gets a time limit.
add_target_with_rustup() {
  have rustup || return 1
  echo "Adding the WebAssembly target with rustup..." >&2
  rustup target add wasm32-unknown-unknown >&2 &
  local rustup=$! seconds=0
  while kill -0 "$rustup" 2>/dev/null && ((seconds++ < 45)); do sleep 1; done
  kill "$rustup" 2>/dev/null || true
  have_wasm_target
}

conda_create() {
  local manager
  for manager in micromamba mamba conda; do
    if have "$manager"; then
      echo "Installing ${*:2} from conda-forge into $1..." >&2
      "$manager" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
      return
    fi
  done
  return 1
}

ensure_toolchain() {
  local prefix="$TABWRIGHT_CACHE/toolchain" packages=("binaryen=${PINNED_BINARYEN:-$LEAST_BINARYEN}" just)
  export PATH="$prefix/bin:$PATH"
  if have_right_rust && ! have_wasm_target; then add_target_with_rustup || true; fi
  if have_right_tools; then return; fi
  # The folder is made afresh, so a Rust that is in it must be installed again.
  if ! have_right_rust || ! have_wasm_target || [ -e "$prefix/bin/rustc" ]; then
    packages+=("rust=${PINNED_RUST:-1.96}" "rust-std-wasm32-unknown-unknown=${PINNED_RUST:-1.96}")
  fi
  if conda_create "$prefix" "${packages[@]}" && hash -r && have_right_tools; then return; fi
  cat >&2 <<HELP
Tabwright needs these to build, and could not install them. Either install micromamba and run this again, or install:
  Rust ${PINNED_RUST:-$LEAST_RUST or later} (found: $(rust_version || echo none))
      https://rustup.rs, then: rustup target add wasm32-unknown-unknown
  binaryen ${PINNED_BINARYEN:-$LEAST_BINARYEN or later} (found: $(binaryen_version || echo none))
      https://github.com/WebAssembly/binaryen/releases, or: brew install binaryen. Debian 12's is too old.
  just 1.42 or later
      cargo install just
HELP
  exit 1
}
