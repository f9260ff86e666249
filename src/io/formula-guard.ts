/** Text that a spreadsheet would run as a formula gets an apostrophe in front, and so does text that looks guarded. */
export function guardFormula(text: string): string {
  return /^'*[=+\-@\t\r]/.test(text) ? `'${text}` : text;
}

/** Undoes `guardFormula`, and the `="000001"` with which exports keep a code's zeros in a spreadsheet. */
export function unguardFormula(text: string): string {
  if (text[0] === "=") return text.replace(/^="(\w*)"$/, "$1");
  return text[0] === "'" && guardFormula(text) !== text ? text.slice(1) : text;
}
