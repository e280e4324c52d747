export const LOCALES = ["en", "it"] as const;
export type Locale = (typeof LOCALES)[number];

/** Formats `count` followed by `singular` or `plural`. Numbers and dates have the same format in every locale. */
export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${count} ${count === 1 ? singular : plural}`;
}
