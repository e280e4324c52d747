#!/usr/bin/env bash
# The action's first step. It runs digline, and exits with its exit code.
# shellcheck disable=SC2153 # the DIGLINE_ variables come from action.yml
set -euo pipefail

read -rd '' -a args <<<"$DIGLINE_ARGS" || true
if [[ ! $DIGLINE_NAME =~ ^[A-Za-z0-9][A-Za-z0-9._-]*$ || ! ${args[0]:-} =~ ^(gate|compare)$ ]]; then
  echo "::error::digline: args must start with gate or compare, and name takes letters, digits, dots, dashes and underscores."
  exit 64
fi

# A new directory excludes the output of earlier steps. upload-artifact would skip a hidden one.
output_directory=$(mktemp -d "$RUNNER_TEMP/digline-XXXXXX")
args+=(--markdown "$output_directory/verdict.md" --junit "$output_directory/junit.xml")
printf '%s\n' "markdown=$output_directory/verdict.md" "junit=$output_directory/junit.xml" >>"$GITHUB_OUTPUT"
if [[ $DIGLINE_UPLOAD == true ]]; then
  args+=(--artifact "$output_directory/runs/$DIGLINE_NAME")
  echo "runs=$output_directory/runs/$DIGLINE_NAME" >>"$GITHUB_OUTPUT"
fi

if [[ -n $DIGLINE_BASE && $DIGLINE_ARGS != *--accepted-since* ]]; then
  # A pull request is checked out merged into its base, which may be newer than DIGLINE_BASE.
  parents=$(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p' | tr '\n' ' ') || true
  read -r base merged_head <<<"$parents"
  [[ $merged_head == "$DIGLINE_HEAD" ]] || base=$DIGLINE_BASE
  if git cat-file -e "$base" 2>/dev/null || git fetch --quiet --no-tags --depth=1 origin "$base"; then
    args+=(--accepted-since "$base")
  else
    echo "::warning::digline could not fetch the base commit. Check out with fetch-depth: 2."
    echo "base-missing=true" >>"$GITHUB_OUTPUT"
  fi
fi

# npx is not used: it exits 1, which means a regression, if the project's devEngines names another package manager.
if package_directory=$(node -p 'path.dirname(require.resolve("digline/package.json"))' 2>/dev/null); then
  # As npx does. With npm_lifecycle_script set, digline suggests commands that start it through the package manager.
  export npm_lifecycle_script=digline PATH="$PWD/node_modules/.bin:$package_directory/../.bin:$PATH"
else
  package_directory=$GITHUB_ACTION_PATH
  [[ -f $package_directory/dist/cli/main.cjs ]] || (cd "$package_directory" && npm ci --include=dev --no-audit --no-fund)
fi

exit_code=0
node "$package_directory/dist/cli/main.cjs" "${args[@]}" || exit_code=$?
echo "exit-code=$exit_code" >>"$GITHUB_OUTPUT"
exit "$exit_code"
