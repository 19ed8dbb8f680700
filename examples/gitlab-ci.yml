# Save as .gitlab-ci.yml. The merge request shows each check in its test report.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

stages: [build, gate]

dbt:
  stage: build
  image: python:3.15
  script:
    - pip install -r requirements.txt
    - code=0; dbt build || code=$?
    - echo "$code" >dbt-exit-code
  artifacts:
    expire_in: 1 day
    paths: [dbt-exit-code, target/run_results.json, target/manifest.json]

gate:
  stage: gate
  image: node:26
  when: always
  script:
    - npm install --global --allow-git=root github:org/dq-gate#v1
    - |
      dq-gate check "target/run_results.json: $(cat dbt-exit-code || echo failure)" \
        --junit dq-gate/junit.xml --html dq-gate/report.html --json dq-gate/report.json
  artifacts:
    when: always
    paths: [dq-gate]
    reports:
      junit: dq-gate/junit.xml
