/** The service's messages, in the words of the form that was refused. */

/** Text in double quotes is the user's own. */
const WORDS = /"[^"]*"|`([^`]+)`|\w+(?:=\w+)?/g;

/**
 * Puts the label of a field in place of its name in the API. A name may be an everyday word too,
 * so it counts only where a message names a field: first, after "needs", or written as code.
 */
export function withLabels(message: string, labels: Record<string, string>): string {
  return message.replace(WORDS, (word, code: string | undefined, at: number) => {
    const name = code ?? word;
    const named = code || at === 0 || /[_=]/.test(word) || message.endsWith("needs ", at);
    return named && Object.hasOwn(labels, name) ? `“${labels[name]}”` : word;
  });
}
