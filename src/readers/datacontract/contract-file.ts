/** Prefix of the tag that records which of the contract's servers was tested. */
export const SERVER_TAG_PREFIX = 'server:'

/** Matches the Open Data Contract Standard and the older Data Contract Specification. */
export const isContractFile = (text: string, path: string): boolean =>
  /\.ya?ml$/.test(path) && /^(kind: *["']?DataContract\b|dataContractSpecification:)/m.test(text)

export const extractContractId = (text: string): string | undefined =>
  /^id: *["']?([^\s"'](?:[^\r\n"'#]{0,200}[^\s"'#])?)/m.exec(text)?.[1]
