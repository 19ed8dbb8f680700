import { READERS } from './registry.ts'

const TOOL_DIRECTORY = /^(\..*|node_modules|venv|env|site-packages|logs|dist|build)$/

/** Whether a directory called `name` contains tools, installed packages or output rather than source files. */
export const isIgnoredDirectory = (name: string): boolean =>
  TOOL_DIRECTORY.test(name) ||
  READERS.some(({ generatedDirectories }) => generatedDirectories?.includes(name))
