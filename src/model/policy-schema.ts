import { DURATION, WEEKDAYS } from '../util/time.ts'
import { alertsSchema, ownersSchema } from './alerts.ts'
import { BASIC_KINDS } from './basic-kinds.ts'
import { CHECK_KINDS, SEVERITIES } from './check-enums.ts'
import { expectedChangeSchema } from './expected-change.ts'
import { fileSchema } from './file-schema.ts'
import { FAIL_ON, POLICY_DEFAULTS } from './settings.ts'

const durationSchema = { type: 'string', pattern: DURATION.source, examples: ['26h', '7d'] } as const
const rateSchema = { type: 'number', minimum: 0, maximum: 1, examples: [0.95] } as const
const ownerSchema = { type: 'string', minLength: 1, examples: ['@acme/orders'] } as const
const globsSchema = {
  type: ['string', 'array'],
  minLength: 1,
  minItems: 1,
  items: { type: 'string', minLength: 1 }
} as const
const ratioSchema = { type: 'number', minimum: 0, examples: [0.5] } as const
export const thresholdSchema = {
  ...ratioSchema,
  type: ['number', 'object'],
  minProperties: 1,
  additionalProperties: false,
  properties: {
    drop: { ...ratioSchema, description: 'The limit when the count falls.' },
    rise: { ...ratioSchema, description: 'The limit when the count grows.' }
  }
} as const

export const matchSchema = {
  description:
    'The checks that the rule applies to. Each field is a glob (* and ?) or a list of them; all must match.',
  type: 'object',
  additionalProperties: false,
  properties: {
    check_id: { ...globsSchema, description: "The check's id, as in the JSON report." },
    dataset: { ...globsSchema, description: 'The table or model.' },
    column: { ...globsSchema, description: 'The column.' },
    name: { ...globsSchema, description: 'The name in the Check column, such as not_null.' },
    tag: { ...globsSchema, description: "Any one of the check's tags." },
    kind: { ...globsSchema, description: `One of ${CHECK_KINDS.join(', ')}.` },
    engine: {
      ...globsSchema,
      description: 'Such as dbt, gx, soda or custom; gate for findings of the gate itself.'
    },
    owner: { ...globsSchema, description: 'The owner, after earlier rules are applied.' }
  }
} as const

export const ruleSchema = {
  type: 'object',
  required: ['match'],
  additionalProperties: false,
  properties: {
    match: matchSchema,
    severity: {
      enum: SEVERITIES,
      description: 'error makes a failure or a warning block; warn makes it a warning.'
    },
    owner: { ...ownerSchema, description: "Replaces the engine's owner." },
    min_pass_rate: {
      ...rateSchema,
      description:
        'A failure at or above this share of rows is a warning. Below it, or with no rate known, it blocks.'
    },
    required: {
      ...durationSchema,
      type: ['boolean', 'string'],
      examples: [true, '7d'],
      description: 'true: a matching check must have run now. A duration: one must have passed that recently.'
    }
  }
} as const

const rowCountSchema = {
  description: 'Limits on the number of rows. A value equal to a limit passes.',
  type: 'object',
  additionalProperties: false,
  properties: {
    min: { type: 'integer', minimum: 0, description: 'Fewer rows block.' },
    max: { type: 'integer', minimum: 0, description: 'More rows block.' },
    change_threshold: {
      ...thresholdSchema,
      description: 'A larger change from the baseline blocks; 0.5 is 50%.'
    },
    warn_threshold: { ...thresholdSchema, description: 'A larger change from the baseline warns.' },
    against: {
      enum: ['previous', 'median', 'weekday_median'],
      default: 'previous',
      description:
        'What to compare with: the last accepted run, the median of 30, or the median of the same weekday.'
    },
    days: {
      type: 'array',
      minItems: 1,
      items: { enum: WEEKDAYS },
      description: 'The UTC days on which these limits apply.'
    }
  }
} as const

const datasetPolicySchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    owner: { ...ownerSchema, description: 'The owner of checks that have none from a rule or the engine.' },
    aliases: { ...globsSchema, description: 'Other names that engines give this dataset; not globs.' },
    require: {
      type: 'array',
      items: { enum: CHECK_KINDS },
      examples: [BASIC_KINDS],
      description: 'Kinds that must have been checked, by an engine or by the keys here.'
    },
    require_pass_rate: {
      ...rateSchema,
      description: 'The share of rows that must pass all row-level checks.'
    },
    pass_rate_over: {
      enum: ['all', 'remaining'],
      default: 'all',
      description: 'For files. remaining excludes quarantined rows from require_pass_rate.'
    },
    allow_empty: { type: 'boolean', default: false, description: 'The dataset may have no rows.' },
    freshness: { ...durationSchema, description: 'The maximum age of the newest row.' },
    row_count: rowCountSchema,
    schema: {
      enum: ['breaking', 'exact'],
      description:
        'breaking: a column dropped, retyped or made nullable blocks, an added one warns. exact: any change blocks.'
    }
  }
} as const

export const policySchema = {
  title: 'dq-gate policy',
  type: 'object',
  additionalProperties: false,
  properties: {
    fail_on: {
      enum: FAIL_ON,
      default: POLICY_DEFAULTS.fail_on,
      description:
        'warning: warnings block too. any: ratcheted failures too. never: a no-go does not fail the step.'
    },
    max_age: {
      type: 'string',
      pattern: `^off$|${DURATION.source}`,
      default: POLICY_DEFAULTS.max_age,
      examples: ['24h', 'off'],
      description:
        'Results block if their timestamp, or else their modification time, is older. off disables it.'
    },
    allow_empty: {
      type: 'boolean',
      default: POLICY_DEFAULTS.allow_empty,
      description: 'Zero checks or zero rows are expected everywhere.'
    },
    show_values: {
      type: 'boolean',
      default: POLICY_DEFAULTS.show_values,
      description: "Show observed values and the engines' full error text. These contain your data."
    },
    rules: {
      type: 'array',
      items: ruleSchema,
      description: 'Applied in order; a later rule overrides an earlier one, field by field.'
    },
    datasets: {
      type: 'object',
      additionalProperties: datasetPolicySchema,
      description:
        'Owners and limits, by dataset name or glob. A name takes precedence over a glob, field by field.'
    },
    changed_datasets: {
      description: 'Requirements for only the datasets that a pull request changes.',
      type: 'object',
      required: ['require'],
      additionalProperties: false,
      properties: { require: datasetPolicySchema.properties.require }
    },
    files: {
      type: 'array',
      items: fileSchema,
      description: 'Data files that the gate checks itself, and publishes on go.'
    },
    expected_changes: {
      type: 'array',
      items: expectedChangeSchema,
      description: 'Intended drift. An entry covers only the change that it names, and never a failing check.'
    },
    owners: ownersSchema,
    alerts: alertsSchema,
    require_owner: {
      type: 'boolean',
      default: false,
      description: 'A failing check without an owner blocks.'
    },
    max_red_days: {
      type: 'number',
      minimum: 0,
      examples: [7],
      description: 'A failure that no ratchet entry covers blocks once it has been failing for more days.'
    },
    only_new: {
      type: 'boolean',
      default: false,
      description: 'On pull requests, tolerate a failure that is no worse than on the base branch.'
    },
    overridable: {
      type: ['array', 'string'],
      pattern: '^all$',
      items: { enum: [...CHECK_KINDS, 'all'] },
      default: POLICY_DEFAULTS.overridable,
      examples: [['drift', 'freshness'], 'all'],
      description: 'The kinds that override-reason may override; all is every kind but evidence.'
    }
  }
} as const
