import leven from "leven";

/** The candidate with the smallest edit distance from `input`, if it is close enough to be a typo. */
export function findClosestMatch(input: string, candidates: Iterable<string>): string | undefined {
  let closest: string | undefined;
  let minDistance = Math.max(2, Math.floor(input.length / 4)) + 1;
  for (const candidate of candidates) {
    const distance = leven(input.toLowerCase(), candidate.toLowerCase(), { maxDistance: minDistance });
    if (distance < minDistance) [closest, minDistance] = [candidate, distance];
  }
  return closest;
}

export function formatSuggestion(input: string, candidates: Iterable<string>): string {
  const match = findClosestMatch(input, candidates);
  return match === undefined ? "" : ` Did you mean \`${match}\`?`;
}
