/** The text of dbt/dq_gate.sql. */
declare const text: string
export = text
