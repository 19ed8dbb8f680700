/** Joins the non-empty `parts` of a check id. */
export const joinCheckId = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('.')
