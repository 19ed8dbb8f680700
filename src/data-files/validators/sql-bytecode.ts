// SQLite resolves names, aliases, subqueries and joins when it compiles a query, so its bytecode shows which columns it
// compares and converts. The opcodes are described at https://www.sqlite.org/opcode.html.

/** A row of EXPLAIN. */
export interface Instruction {
  addr: number
  opcode: string
  p1: number
  p2: number
  p3: number
  p4: string | null
  p5: number
}

/** For each field of a record or a cursor, the columns whose value it may contain. A plain value has one field. */
type Fields<Column> = Column[][]

const AFFINITY_MASK = 0x47
/** The code of NUMERIC. INTEGER and REAL are higher, and BLOB and TEXT are lower. */
const MIN_NUMBER_AFFINITY = 0x43

/** Functions that can return text with the leading zeros of an argument. `ltrim(text, '0')` removes them. */
const TEXT_FUNCTION =
  /^(?:nullif|min|max|upper|lower|r?trim|ltrim(?=\(1)|replace|substr|substring|concat|printf|format|(?:first|last|nth)_value)\((-?\d+)/
/** Opcodes that write a value that is not that of a column. */
const WRITES_P2 =
  /^(?:Integer|Int64|Real|String8?|Blob|Null|Rowid|IdxRowid|NewRowid|Sequence|Count|Not|BitNot|IsTrue)$/
const WRITES_P3 =
  /^(?:Add|Subtract|Multiply|Divide|Remainder|And|Or|BitAnd|BitOr|ShiftLeft|ShiftRight|VColumn)$/

const mergeFields = <Column>(a: Fields<Column> = [], b: Fields<Column> = []): Fields<Column> =>
  Array.from({ length: Math.max(a.length, b.length) }, (_, index) => [
    ...new Set([...(a[index] ?? []), ...(b[index] ?? [])])
  ])

export interface ProgramAnalysis<Column> {
  /** The columns whose text is converted to a number without a CAST, other than to be ordered. */
  convertedColumns: Set<Column>
  /** The columns on the two sides of each test for equality and each index lookup. */
  comparisons: [Column[], Column[]][]
}

/** `listFields` returns the columns of the table or index that starts at `rootPage`. */
export function analyzeProgram<Column>(
  program: Instruction[],
  listFields: (databaseIndex: number, rootPage: number) => Fields<Column>
): ProgramAnalysis<Column> {
  const comparisons: ProgramAnalysis<Column>['comparisons'] = []
  const convertedColumns = new Set<Column>()
  const registers = new Map<number, Fields<Column>>()
  const cursors = new Map<number, Fields<Column>>()
  /** By address, the registers at each jump to it. CASE and coalesce write one register in several branches. */
  const jumps = new Map<number, (typeof registers)[]>()
  const readRegister = (register: number): Column[] => registers.get(register)?.flat() ?? []
  const readRegisters = (first: number, count: number): Fields<Column> =>
    Array.from({ length: count }, (_, index) => readRegister(first + index))
  const applyAffinity = (register: number, affinity: number): void => {
    if (affinity >= MIN_NUMBER_AFFINITY)
      for (const column of readRegister(register)) convertedColumns.add(column)
  }

  for (const { addr, opcode, p1, p2, p3, p4, p5 } of program) {
    for (const [register, fields] of jumps.get(addr)?.flatMap((state) => [...state]) ?? [])
      registers.set(register, mergeFields(registers.get(register), fields))
    switch (opcode) {
      case 'Goto':
      case 'NotNull':
        jumps.set(p2, [...(jumps.get(p2) ?? []), new Map(registers)])
        break
      case 'OpenRead':
      case 'ReopenIdx':
        cursors.set(p1, listFields(p3, p2))
        break
      case 'OpenDup': {
        const fields = cursors.get(p2) ?? []
        cursors.set(p1, fields).set(p2, fields)
        break
      }
      case 'SorterData':
        cursors.set(p3, cursors.get(p1) ?? [])
        break
      case 'Insert':
      case 'IdxInsert':
      case 'SorterInsert': {
        // Updated in place, because OpenDup shares the array.
        const fields = cursors.get(p1) ?? []
        cursors.set(p1, Object.assign(fields, mergeFields(fields, registers.get(p2))))
        break
      }
      case 'Column':
        registers.set(p3, [cursors.get(p1)?.[p2] ?? []])
        break
      case 'Copy':
      case 'SCopy':
      case 'Move':
        readRegisters(p1, opcode === 'Move' ? p3 : p3 + 1).forEach((columns, index) =>
          registers.set(p2 + index, [columns])
        )
        break
      case 'Concat':
        registers.set(p3, mergeFields(registers.get(p1), registers.get(p2)))
        break
      case 'Function':
      case 'PureFunc':
      case 'AggStep': {
        // A variadic function has a negative count, so only its first two arguments are known to exist.
        const argumentCount = Number(TEXT_FUNCTION.exec(p4 ?? '')?.[1] ?? 0)
        registers.set(p3, [readRegisters(p2, argumentCount < 0 ? 2 : argumentCount).flat()])
        break
      }
      case 'AggValue':
        registers.set(p3, readRegisters(p1, 1))
        break
      case 'Cast':
        if (p2 >= MIN_NUMBER_AFFINITY) registers.delete(p1)
        break
      case 'Eq':
      case 'Ne':
        for (const register of [p1, p3]) applyAffinity(register, p5 & AFFINITY_MASK)
        comparisons.push([readRegister(p1), readRegister(p3)])
        break
      case 'Found':
      case 'NotFound':
      case 'SeekGE':
        readRegisters(p3, Number(p4)).forEach((columns, index) =>
          comparisons.push([columns, cursors.get(p1)?.[index] ?? []])
        )
        break
      case 'SeekRowid':
        applyAffinity(p3, MIN_NUMBER_AFFINITY)
        break
      case 'Affinity':
      case 'MakeRecord':
        for (let index = 0; index < p2; index++) applyAffinity(p1 + index, p4?.charCodeAt(index) ?? 0)
        if (opcode === 'MakeRecord') registers.set(p3, readRegisters(p1, p2))
        break
      default:
        if (WRITES_P2.test(opcode)) registers.delete(p2)
        else if (WRITES_P3.test(opcode)) registers.delete(p3)
    }
  }
  return { convertedColumns, comparisons }
}
