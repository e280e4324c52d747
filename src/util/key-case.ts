/** Converts an option name to its key in the suite file: camelCase in TypeScript, snake_case in TOML. */
export type KeyCase = (option: string) => string;

export const toCamelCaseKey: KeyCase = (option) => option;

export const toSnakeCaseKey: KeyCase = (option) => option.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
