/** Finished HTML. Anything else that enters a template is text, and is escaped. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

/** `false` and `null` leave nothing, so that a part can be optional. */
export type Content = Markup | string | number | false | null | readonly Content[];

/** Control characters and overrides of writing direction in a name would garble the text around it. */
export function printable(text: string): string {
  return text.replaceAll(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, " ");
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (content === false || content === null) return "";
  if (typeof content === "object") return content.map(sourceOf).join("");
  return printable(String(content)).replaceAll(/[&<>"']/g, (character) => `&#${character.codePointAt(0)};`);
}

/** A template tag that escapes every value that is not itself markup. */
export function markup(parts: TemplateStringsArray, ...values: Content[]): Markup {
  return new Markup(parts.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
}
