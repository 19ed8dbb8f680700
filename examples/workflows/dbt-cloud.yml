# Runs a dbt Cloud job, and gates the artifacts of each step that tested something.
name: dbt Cloud

on:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read
  actions: read

jobs:
  gate:
    name: dbt-cloud-gate
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: cloud
        name: Run the job and fetch its artifacts
        timeout-minutes: 120
        shell: bash
        env:
          # Your access URL, then /api/v2/accounts/ and the account's id.
          ACCOUNT_URL: ${{ vars.DBT_CLOUD_ACCOUNT_URL }}
          JOB_ID: ${{ vars.DBT_CLOUD_JOB_ID }}
          TOKEN: ${{ secrets.DBT_CLOUD_TOKEN }}
        run: |
          call_api() { curl --fail --silent --show-error --header "Authorization: Bearer $TOKEN" "$ACCOUNT_URL/$1" "${@:2}"; }

          id=$(call_api "jobs/$JOB_ID/run/" --header 'Content-Type: application/json' --data '{"cause": "dq-gate"}' | jq -e .data.id)
          while true; do
            call_api "runs/$id/?include_related=%5B%22run_steps%22%5D" --retry 5 --output run.json
            if jq -e '.data.status | IN(10, 20, 30)' run.json >/dev/null; then break; fi
            sleep 30
          done

          outcome='{"10": "success", "20": "failure"}[.status | tostring] // "cancelled"'
          results="dbt-cloud: $(jq -r ".data | $outcome" run.json)"

          # Without ?step=N the artifacts are the last step's, which is often "docs generate".
          for step in $(jq '.data.run_steps[] | select(.name | test("dbt (--\\S+ )*(build|test)\\b")) | .index' run.json); do
            for file in run_results.json manifest.json; do
              # A step whose results cannot be fetched keeps its entry in results, and so blocks.
              call_api "runs/$id/artifacts/$file?step=$step" --retry 5 --create-dirs --output "dbt-cloud/$step/$file" || break
            done
            results+=$'\n'"dbt-cloud/$step/run_results.json: $(jq -r ".data.run_steps[] | select(.index == $step) | $outcome" run.json)"
          done
          printf 'results<<END\n%s\nEND\n' "$results" >>"$GITHUB_OUTPUT"
      - uses: org/dq-gate@v1
        if: ${{ !cancelled() }}
        with:
          name: dbt-cloud
          results: ${{ steps.cloud.outputs.results || 'dbt-cloud' }}
