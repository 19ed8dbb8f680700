import js from '@eslint/js'
import { createNodeResolver, importX } from 'eslint-plugin-import-x'
import { defineConfig, globalIgnores } from 'eslint/config'
import globals from 'globals'
import ts from 'typescript-eslint'

/** The directories of src/. Each imports only from itself and from the rows below its own. */
const LAYERS = [
  ['action', 'cli'],
  ['pipeline'],
  ['platforms'],
  ['notifiers'],
  ['publish'],
  ['readers'],
  ['data-files'],
  ['reporters'],
  ['history'],
  ['evaluation'],
  ['config'],
  ['model', 'generated'],
  ['util']
]

const layerZones = LAYERS.flatMap((directories, index) =>
  directories.map((directory) => ({
    target: `src/${directory}`,
    from: 'src',
    except: [directory, ...LAYERS.slice(index + 1).flat()],
    message: `src/${directory} may import only from the directories below it in LAYERS (eslint.config.js).`
  }))
)

const TOOLKIT_MESSAGE = 'The CLI must not load the Actions toolkit.'

const githubZone = {
  target: ['src/cli', 'src/pipeline', 'src/platforms/generic', 'src/platforms/index.ts'],
  from: 'src/platforms/github',
  except: ['index.ts', 'workflow.ts'],
  message: TOOLKIT_MESSAGE
}

// no-restricted-imports ignores import(), so this is a syntax selector.
const toolkitImport = {
  selector: 'Literal.source[value=/^@(actions|octokit)\\W/]',
  message: TOOLKIT_MESSAGE
}

const inlineTypeImport = {
  selector: 'TSImportType[source.value=/^\\./]',
  message: 'Use an "import type" declaration, so that the import direction is checked.'
}

export default defineConfig(
  globalIgnores(['dist/', '.tools/', 'coverage/', 'src/generated/', 'examples/**/.*/']),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    plugins: { 'import-x': importX },
    settings: {
      'import-x/extensions': ['.ts'],
      'import-x/resolver-next': [createNodeResolver()]
    }
  },
  {
    files: ['{src,scripts}/**/*.ts'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': [
        'error',
        { ignoreRestSiblings: true, ignoreUsingDeclarations: true }
      ]
    }
  },
  {
    // tsc does not check the tests, so ESLint reports their undefined names and missing exports.
    files: ['__tests__/**/*.ts'],
    extends: [ts.configs.base],
    rules: { 'import-x/named': 'error', 'import-x/no-unresolved': 'error' }
  },
  {
    files: ['src/**/*.ts'],
    rules: {
      'import-x/no-restricted-paths': [
        'error',
        { basePath: import.meta.dirname, zones: [...layerZones, githubZone] }
      ],
      'import-x/no-cycle': ['error', { ignoreExternal: true, includeTypes: true }],
      'no-restricted-syntax': ['error', inlineTypeImport, toolkitImport]
    }
  },
  {
    files: ['src/action/**/*.ts', 'src/platforms/github/**/*.ts'],
    ignores: ['src/platforms/github/{index,workflow}.ts'],
    rules: { 'no-restricted-syntax': ['error', inlineTypeImport] }
  },
  {
    // These directories are pure: no file system, process or network access.
    files: ['src/{model,evaluation,reporters}/**/*.ts'],
    rules: {
      'import-x/no-nodejs-modules': 'error',
      'no-restricted-globals': ['error', 'process', 'fetch']
    }
  }
)
