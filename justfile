# List the recipes.
default:
    @just --list

# Run the tests.
test *args:
    cargo test {{ args }}

# Run a benchmark: sim, sim-dev, sim-unoptimised, prove, bugs, held-out, workers, shrink, scale, pool or futures.
bench name *workloads:
    #!/usr/bin/env bash
    set -euo pipefail
    package=simulated binary={{ quote(lowercase(trim(name))) }} profile=release
    case "$binary" in
        sim | prove | bugs | workers | shrink | scale) ;;
        held-out) binary=held_out ;;
        sim-dev) binary=sim profile=advised ;;
        sim-unoptimised) binary=sim profile=dev ;;
        pool | futures) package=native ;;
        *) echo "no benchmark is called '$binary'; 'just --list' names them" >&2; exit 2 ;;
    esac
    cd benches
    cargo run --quiet --profile "$profile" --package "$package" --bin "$binary" -- {{ workloads }}

# Run the long tests in release, with a fresh seed each round, until the time is up.
soak minutes="10":
    #!/usr/bin/env bash
    set -euo pipefail
    minutes={{ quote(trim(minutes)) }}
    [[ "$minutes" =~ ^[0-9]+$ ]] || { echo "'$minutes' is not a whole number of minutes" >&2; exit 2; }
    cargo test --release --tests --no-run
    end=$((SECONDS + 10#$minutes * 60))
    while
        export SEED=$((RANDOM << 30 | RANDOM << 15 | RANDOM))
        echo "SEED=$SEED cargo test --release --tests -- --ignored"
        cargo test --quiet --release --tests -- --ignored || exit
        ((SECONDS < end))
    do :; done
