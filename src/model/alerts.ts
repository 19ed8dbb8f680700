import type { FromSchema } from 'json-schema-to-ts'
import { DURATION } from '../util/time.ts'

const duration = { type: 'string', pattern: DURATION.source } as const
const login = { type: 'string', pattern: '^@?[\\w-]+$', examples: ['octocat'] } as const

/** `writeOnly` marks keys that may accidentally contain a secret. Validation errors do not quote their values. */
const contactSchema = {
  type: 'object',
  additionalProperties: false,
  properties: {
    github: {
      ...login,
      type: ['array', 'string'],
      items: login,
      description: "The people to whom this owner's tickets are assigned. GitHub cannot assign a team."
    },
    slack: {
      type: 'string',
      pattern: '^[UWS][A-Z0-9]+$',
      writeOnly: true,
      examples: ['U0123456789', 'S0123456789'],
      description: 'The id of the Slack member or user group to mention.'
    },
    pagerduty_key_env: {
      type: 'string',
      pattern: '^(?![0-9A-Za-z]{32}$)[A-Za-z_]\\w*$',
      writeOnly: true,
      examples: ['PD_ORDERS'],
      description: "The name of the environment variable with this owner's PagerDuty integration key."
    }
  }
} as const

export const ownersSchema = {
  type: 'object',
  additionalProperties: contactSchema,
  description: 'How to reach each owner. Only these are mentioned, assigned or paged.'
} as const

export const alertsSchema = {
  type: 'object',
  additionalProperties: false,
  description: 'When alerts are sent, and when tickets are due.',
  properties: {
    events: {
      type: 'array',
      items: { enum: ['no-go', 'warning'] },
      default: ['no-go'],
      examples: [['no-go', 'warning']],
      description: 'What is sent to Slack, Teams and the webhook: blockers, warnings or both.'
    },
    throttle: {
      ...duration,
      default: '15m',
      examples: ['15m', '1d'],
      description:
        'The minimum interval between repeats of a message or a page. A new failure is sent immediately.'
    },
    ticket_due: {
      ...duration,
      default: '7d',
      examples: ['7d'],
      description: 'How long after it is opened a ticket is due.'
    }
  }
} as const

export type Contact = FromSchema<typeof contactSchema>

/** A failure that a service was notified of, and that has not passed since. */
export interface NotifiedCheck {
  id: string
  category: 'blockers' | 'warnings' | 'ratcheted' | 'overridden'
  owner?: string
  /** True for an evidence blocker. */
  evidence?: boolean
}

/** The last message that a chat service accepted. */
export interface MessageState {
  verdict: 'go' | 'no-go'
  /** The delivery time, in epoch milliseconds. */
  sent: number
  checks: NotifiedCheck[]
}

export interface Incident {
  dedup_key: string
  owner?: string
  /** The environment variable with the key that opened the incident; absent for the default key. */
  key_env?: string
  /** A run that saved no history may have opened it. It is only ever resolved. */
  assumed?: boolean
  /** The last delivery time, in epoch milliseconds. */
  sent: number
  checks: NotifiedCheck[]
}

export type NotifierState = MessageState | Incident[]

/** The state of each notifier, by `Notifier.stateKey`. */
export type NotificationState = Record<string, NotifierState | undefined>

/** Merges this run's deliveries into the latest state, which a concurrent run may have changed. */
export type NotificationStateUpdater = (latest: NotificationState | undefined) => NotificationState
