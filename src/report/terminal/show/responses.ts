import type { CaseDetails, CaseSide } from "../../../core/compare/case-details.ts";
import type { StoredResponse, StoredToolCall } from "../../../core/run/run.ts";
import { toText } from "../../../util/json.ts";
import { toSingleLine } from "../../text.ts";
import { type Colors, indentQuotedText } from "../layout.ts";
import type { ShowMessages } from "./checks.ts";

const MAX_TOOL_CALL_LENGTH = 500;

/** The input sent to the target, or its answer. */
interface ResponseField {
  readonly title: string;
  /** Returns the raw value for equality tests, because different values can render identically. */
  readonly getData: (response: StoredResponse) => unknown;
  readonly renderLines: (response: StoredResponse) => string[];
}

/** Returns one block per field and run, or a single block for a field that is equal in both runs. */
export function renderResponses({ before, after }: CaseDetails, messages: ShowMessages, colors: Colors): string[][] {
  const fields: ResponseField[] = [
    {
      title: messages.sentToTarget,
      getData: ({ input }) => input,
      renderLines: ({ input }) => (input ? indentQuotedText(input) : []),
    },
    {
      title: messages.answer,
      getData: ({ output, tool_calls: calls }) => [output, calls],
      renderLines: (response) => renderAnswer(response, messages),
    },
  ];
  return fields.flatMap(({ title, getData, renderLines }) => {
    const serializeField = (response: StoredResponse | undefined): string =>
      toText(getData(response as StoredResponse));
    const renderBlock = (heading: string, { answers }: CaseSide): string[] => {
      const indexGroups = [...Map.groupBy(answers.keys(), (index) => serializeField(answers[index])).values()];
      const lines = indexGroups.flatMap((indexes) => {
        const text = renderLines(answers[indexes[0] as number] as StoredResponse);
        const numbers = colors.dim(`  ${messages.sampleNumbers(indexes.map((index) => index + 1))}`);
        return indexGroups.length > 1 && text.length > 0 ? [numbers, ...text] : text;
      });
      return lines.length > 0 ? [colors.bold(heading), ...lines] : [];
    };
    if (before === undefined) return [renderBlock(title, after)];
    const isSame = ({ output }: StoredResponse, index: number): boolean =>
      output !== undefined && serializeField(after.answers[index]) === serializeField(before.answers[index]);
    return before.answers.length === after.answers.length && after.answers.every(isSame)
      ? [renderBlock(`${title} (${messages.sameInBothRuns})`, after)]
      : [renderBlock(`${title} (${messages.baseline})`, before), renderBlock(`${title} (${messages.run})`, after)];
  });
}

function renderAnswer({ output, withheld, tool_calls: calls = [] }: StoredResponse, messages: ShowMessages): string[] {
  if (output === undefined) return [`  (${withheld ? messages.withheld : messages.oversize})`];
  return [
    ...calls.map((call) => `  ${messages.tool} ${toSingleLine(describeCall(call), MAX_TOOL_CALL_LENGTH)}`),
    ...indentQuotedText(output),
  ];
}

function describeCall({ tool = "?", arguments: args = "", result, status }: StoredToolCall): string {
  return `${tool}(${args})${status ? ` [${status}]` : ""}${result === undefined ? "" : ` → ${toText(result)}`}`;
}
