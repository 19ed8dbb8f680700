/** Returns one command for each line of `run` that is neither blank nor a comment. A line that ends in " \" continues. */
export const parseCommands = (text: string): string[] =>
  text
    .replace(/ \\\r?\n/g, ' ')
    .split(/\r\n?|\n/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'))
