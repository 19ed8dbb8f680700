/** No active key may raise a severity or add a requirement, so that a passing project still passes. */
export const POLICY_TEMPLATE = `# yaml-language-server: $schema=https://raw.githubusercontent.com/org/dq-gate/v1/schemas/policy.schema.json

# A pull request is not blocked by a failure that is no worse than on its base branch.
only_new: true

# Stricter settings to enable later:
# require_owner: true
# rules:
#   - { match: { kind: uniqueness }, severity: error }
# changed_datasets: { require: [uniqueness] }
# datasets:
#   orders:
#     owner: "@acme/orders"
#     row_count: { change_threshold: 0.5 }
#     require: [freshness, volume, schema, uniqueness]
`
