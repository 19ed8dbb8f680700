#!/usr/bin/env bash
# Runs dbt, Great Expectations and Soda on the shop data and rewrites results/.
# Needs Python 3.12, the newest that the DuckDB of Soda v3 supports; set PYTHON if it is not called python3.12.
set -euo pipefail
cd -P "$(dirname "$0")"

python=${PYTHON:-python3.12}
build=$PWD/.build
raw=$build/raw

# One environment per engine, because their dependencies conflict.
for engine in dbt gx soda; do
  venv=$build/venv/$engine
  if ! cmp -s "requirements/$engine.txt" "$venv/installed.txt"; then
    "$python" -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check --no-compile \
      -r "requirements/$engine.txt"
    cp "requirements/$engine.txt" "$venv/installed.txt"
  fi
done

rm -rf "$raw" "$build/shop.duckdb" "$build/shop.duckdb.wal"
mkdir -p "$raw/gx" "$raw/soda" "$build/home/.soda"

# Telemetry off. Soda v3 takes its setting from a file in the home directory.
export DO_NOT_TRACK=1 DBT_SEND_ANONYMOUS_USAGE_STATS=false
export GX_ANALYTICS_ENABLED=false OTEL_SDK_DISABLED=true
echo 'send_anonymous_usage_stats: false' >"$build/home/.soda/config.yml"

# run_engine EXPECTED_EXIT_CODE COMMAND...: the invalid rows make some commands exit non-zero.
run_engine() {
  local expected=$1 code=0
  shift
  HOME=$build/home "$@" || code=$?
  if [ "$code" -ne "$expected" ]; then
    echo "regenerate.sh: '$*' exited with code $code, expected $expected" >&2
    exit 1
  fi
}

# Not `dbt build`: it would skip everything downstream of the first failing test.
(
  cd dbt
  export DBT_TARGET_PATH=$raw/dbt DBT_LOG_PATH=$raw/logs
  run_engine 0 "$build/venv/dbt/bin/dbt" seed
  run_engine 0 "$build/venv/dbt/bin/dbt" run
  run_engine 1 "$build/venv/dbt/bin/dbt" test
)

run_engine 0 "$build/venv/gx/bin/python" gx/validate_orders.py .build/shop.duckdb "$raw/gx/orders.json"

run_engine 2 "$build/venv/soda/bin/soda" scan -d shop -c soda/configuration.yml \
  -srf "$raw/soda/scan.json" soda/checks.yml

"$python" scrub.py "$raw" results
