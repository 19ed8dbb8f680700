import type { ExitCodeMeanings } from '../../model/engine-traits.ts'

const crashDescription = 'Soda had an error'

export const V3_EXIT_CODES: ExitCodeMeanings = { failure: [2], warning: [1], crashDescription }
export const V4_EXIT_CODES: ExitCodeMeanings = { failure: [1], warning: [2], crashDescription }
