# Run these through ./dev, which first installs the tools that they need.

set positional-arguments

xtask := "cargo run --quiet --package tabwright-xtask --"
clippy := "nice cargo clippy --quiet --locked --all-targets"
wasm_crates := "-p tabwright-content -p tabwright-reader -p tabwright-background -p tabwright-panel -p tabwright-pdf"
native_crates := "--workspace --exclude tabwright-content --exclude tabwright-reader --exclude tabwright-background --exclude tabwright-panel"

[private]
default:
    @just --list --unsorted

# Build the extensions and the binary into dist/. Parts: content, background, panel, pdf, cli.
build *parts: node-modules
    @{{ xtask }} build "$@"

# The same, unoptimised and much sooner.
quick *parts: node-modules
    @{{ xtask }} quick "$@"

# Refresh dist/ after a change to manifests, styles or other static files.
assemble: node-modules
    @{{ xtask }} assemble

# Build, then open Chrome or Firefox with the extension and a profile that is kept.
run browser="chrome": (browser browser) build
    dist/bin/tabwright serve --launch "$1" --no-driver --profile "$TABWRIGHT_CACHE/profile-$1"

# Build, then write the store packages and the archive of the binary into dist/.
dist: build
    @{{ xtask }} package

# Build, then write the packages for the browsers' stores, and the source archive, into dist/store/.
store: build
    @{{ xtask }} store

# Every check. It tests the extensions as they ship, and the binary with its debug assertions.
test: test-first (quick "cli") test-second

[private]
test-tools: node-modules miniwob-pages pdftotext (browser "chrome") (browser "firefox")

# Each pair runs side by side, because none of the four keeps every core busy.
[parallel]
[private]
test-first: test-tools-and-native (build "content" "background" "panel" "pdf")

[private]
test-tools-and-native: test-tools test-native

# The lanes divide tests/*.test.js among them, and the files of a lane share its browsers.
[parallel]
[private]
test-second: lint (test-browser "--test-concurrency=2" "tests/lanes/*.js")

# Formatting, lints and types.
lint: node-modules
    cargo fmt --all --check
    @# Nothing is linked, so naming a libFuzzer saves compiling one.
    CUSTOM_LIBFUZZER_PATH=./libfuzzer.a {{ clippy }} {{ native_crates }} -- --deny warnings
    {{ clippy }} {{ wasm_crates }} --target wasm32-unknown-unknown -- --deny warnings
    @{{ xtask }} layers
    npx eslint --max-warnings 0 .
    npx tsc

# The core crates and the binary, natively. xtask is tested by what it builds.
test-native: pdftotext
    cargo test --locked {{ native_crates }} --exclude tabwright-xtask --exclude tabwright-fuzz

# What is in dist/, in real browsers. Takes test files, and options for `node --test`.
test-browser *args="tests/*.test.js": node-modules miniwob-pages (browser "chrome") (browser "firefox")
    node --test --test-concurrency=1 --test-reporter=spec $@

# The tests that take minutes by their nature, and the browser suite with its repeats.
test-slow: dist store first-release schemathesis (test-browser "--test-concurrency=3" "tests/slow/*.test.js")
    REPEATS=1 node --test --test-concurrency=2 --test-reporter=spec tests/lanes/*.js
    npx --yes web-ext@10.9.0 lint --source-dir dist/firefox
    npx --yes web-ext@10.9.0 lint --source-dir dist/store/firefox

# The built-in engine, and real llama.cpp and Ollama servers, with a very small model. It installs what they need.
test-model: build && (test-browser "tests/model/*.test.js")
    @scripts/local-model.sh

# Fuzz each parser of model replies for some seconds.
fuzz seconds="30":
    @scripts/fuzz.sh "$1"

# Shows that the hijacked-model suite fails when any one safety rule is off, on a build that never ships.
test-rules: build node-modules (browser "chrome") (browser "firefox")
    TABWRIGHT_FEATURES=rule-switch {{ xtask }} quick background
    rm -rf target/rule-switch && mv dist target/rule-switch
    {{ xtask }} build background
    TABWRIGHT_DIST="$PWD/target/rule-switch" node --test --test-reporter=spec tests/hijack/switched-off.js

# Measure page views beside the peers, against the targets. Takes --rounds (5), --table-rounds (3) and --allow-wasm.
bench *args: build node-modules (browser "chrome") (browser "firefox")
    @status=0; node bench/coverage.js || status=1; node bench/peers.js "$@" || status=1; node bench/growth.js || status=1; node bench/alone.js "$@" && exit $status

# Solvers and replays on the field's real applications, which it installs. Takes a pattern, --parts, --browser and --trace.
field *args: build node-modules (browser "chrome") (browser "firefox")
    node bench/field/run.js "$@"

# Search time and memory of the bridge's store. Takes the numbers of documents.
bench-evidence *sizes: (build "cli") node-modules
    node bench/evidence.js "$@"

# How soon the panel and a stopped worker are ready, and how smoothly a long conversation streams.
bench-panel: build node-modules (browser "chrome")
    node bench/panel.js

# Replay taught clicks on changed copies of saved real pages. Takes the number of targets on each page.
bench-replay *targets: build node-modules (browser "chrome")
    node bench/replay.js "$@"

# Which controls of the field's applications get a card. Takes a pattern of scenes, --parts, --labels, --cards and --held-out.
bench-controls *args: build node-modules (browser "chrome")
    node bench/controls/run.js "$@"

# SmolLM3-3B on a real Ollama: 10 questions and 20 tasks, beside version 0.1.0. It takes an hour on two cores, and resumes.
bench-model *args: build first-release miniwob-pages (browser "chrome")
    @scripts/bench-model.sh
    node bench/model/run.js "$@"

# The speed of the built-in engine beside native llama.cpp. Takes --model, --rounds and --lines.
bench-engine *args: build (browser "chrome")
    @scripts/local-model.sh
    node bench/model/speed.js "$@"

# Save a sample of each store of this version, which later versions must open.
sample-stores: build node-modules (browser "chrome")
    node tests/stored/make.js

# Write docs/tools.md from the tools' declarations.
tool-docs: (build "cli")
    dist/bin/tabwright tool-reference > docs/tools.md

# Build version 0.1.0 into the tool cache, for the test of upgrades. It needs the repository's history.
first-release:
    @old="$TABWRIGHT_CACHE/first-release"; [ -x "$old/dist/bin/tabwright" ] || { mkdir -p "$old" && \
      git archive 1ee9d87 | tar -x -C "$old" && cd "$old" && CARGO_TARGET_DIR=target {{ xtask }} quick && rm -rf target; }

[private]
pdftotext:
    @scripts/system-package.sh poppler-utils pdftotext

[private]
schemathesis:
    @[ -x "$TABWRIGHT_CACHE/schemathesis/bin/schemathesis" ] || { python3 -m venv "$TABWRIGHT_CACHE/schemathesis" && "$TABWRIGHT_CACHE/schemathesis/bin/pip" install --quiet schemathesis==4.32.5; }

[private]
node-modules:
    @scripts/system-package.sh npm npm
    @[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --loglevel=error

[private]
browser name:
    @case "$1" in \
      chrome) scripts/system-package.sh chromium chromium chromium-browser google-chrome "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" \
        "/c/Program Files/Google/Chrome/Application/chrome.exe" ~/AppData/Local/Google/Chrome/Application/chrome.exe \
        "/c/Program Files (x86)/Microsoft/Edge/Application/msedge.exe" ;; \
      firefox) scripts/system-package.sh firefox-esr firefox firefox-esr /Applications/Firefox.app/Contents/MacOS/firefox \
        "/c/Program Files/Mozilla Firefox/firefox.exe" ;; \
      *) echo "The browser is chrome or firefox, not $1." >&2; exit 2 ;; \
    esac

# Scripted solvers on MiniWoB++, against what is in dist/. Takes task names, --browser and --seeds.
bench-miniwob *args: node-modules miniwob-pages
    node bench/miniwob/run.js "$@"

# Fetch the MiniWoB++ tasks, which ship in a Python package, into the tool cache.
miniwob-pages:
    @[ -d "$TABWRIGHT_CACHE/miniwob" ] || { scripts/system-package.sh python3-pip pip3 pip && \
      python3 -m pip install --quiet --no-deps --no-compile --target "$TABWRIGHT_CACHE/miniwob" miniwob==1.1.0; }
