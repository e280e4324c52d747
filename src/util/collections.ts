/** Looks up a user-supplied `key`, which may be `constructor` or `__proto__`, without the prototype chain. */
export function getOwnProperty<Value>(
  record: Readonly<Record<string, Value>> | undefined,
  key: string,
): Value | undefined {
  return record !== undefined && Object.hasOwn(record, key) ? record[key] : undefined;
}

export function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  transform: (value: From, key: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, transform(value, key)]));
}

export function countMatches<Item>(items: Iterable<Item>, predicate: (item: Item) => unknown): number {
  let count = 0;
  for (const item of items) if (predicate(item)) count++;
  return count;
}
