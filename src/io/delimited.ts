import iconv from "iconv-lite";
import { chardet } from "jschardet";
import Papa from "papaparse";
import { InputError } from "../errors.ts";
import type { Frame } from "../table/frame.ts";
import { unguardFormula } from "./formula-guard.ts";
import { FrameBuilder } from "./grid.ts";
import { findHeader, type Header, HEADER_SEARCH_ROWS } from "./header.ts";
import type { FrameRequest } from "./request.ts";

const SEPARATORS = [",", ";", "\t", "|"];
/** A longer list makes Western text pass for Cyrillic or Chinese. */
const ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp932", "gb18030"];
/** A file is read this much at a time. */
export const BLOCK_BYTES = 1 << 24;
/** Text is split a little at a time, so that its cells are freed while they are young. */
const PIECE_BYTES = 1 << 16;

function encodingOf(source: string, bytes: Buffer, { encoding: named, onNotice }: FrameRequest): string {
  const encoding = named ?? chardet.detect(bytes, { includeEncodings: ENCODINGS, maxBytes: BLOCK_BYTES }).encoding;
  if (encoding === null) {
    throw new InputError(`${source} is not a table in a known format. Save it as CSV, Parquet or xlsx.`);
  }
  if (/^(ascii|utf-?8(-sig)?)$/i.test(encoding)) return "utf8";
  if (!iconv.encodingExists(String(encoding))) {
    throw new InputError(
      `--encoding cannot be "${encoding}". Give a name such as utf-8, windows-1252, shift_jis or gbk.`,
    );
  }
  if (named === undefined) {
    onNotice?.(`Reading text as ${encoding}. If names come out garbled, pass the right one with --encoding.`);
  }
  return encoding;
}

/** A file's text, piece by piece, with plain line ends. */
async function* piecesOf(
  source: string,
  blocks: AsyncIterable<Buffer> | Iterable<Buffer>,
  request: FrameRequest,
): AsyncGenerator<string> {
  let [decoder, returns] = [undefined as ReturnType<typeof iconv.getDecoder> | undefined, ""];
  for await (const block of blocks) {
    decoder ??= iconv.getDecoder(encodingOf(source, block, request));
    for (let at = 0; at < block.length; at += PIECE_BYTES) {
      const text = returns + decoder.write(block.subarray(at, at + PIECE_BYTES));
      // The rest of a line's end may be in the next piece.
      returns = text.endsWith("\r") ? "\r" : "";
      yield text.includes("\r") ? text.replaceAll(/\r+\n?/g, "\n").slice(0, -returns.length || undefined) : text;
    }
  }
  yield decoder?.end() ?? "";
}

/** The whole rows of some text, and how far they reach. */
function split(text: string, separator: string, isLast: boolean): Papa.ParseResult<string[]> {
  const parsed = new Papa.Parser({ delimiter: separator, newline: "\n" }).parse(text, 0, !isLast) as Papa.ParseResult<
    string[]
  >;
  return text.includes("'") || text.includes("=")
    ? { ...parsed, data: parsed.data.map((row) => row.map(unguardFormula)) }
    : parsed;
}

/** The separator under which the header makes most sense. */
function findLayout(source: string, top: string, request: FrameRequest): { separator: string; header: Header } {
  if (/^\s*<(!doctype|html|head|body|\?xml)/i.test(top)) {
    throw new InputError(
      `${source} is a web page, not a table; its download probably failed. Fetch it again or remove it.`,
    );
  }
  if (top.slice(0, 100).includes("\0") || /^\s*[[{]\s*["{]/.test(top)) {
    throw new InputError(`${source} is not a table in a known format. Save it as CSV, Parquet or xlsx.`);
  }
  // A quote opens a value only right after the separator, so a space before it must count as part of that.
  const padded = SEPARATORS.map((mark) => `${mark} `).filter((mark) => top.includes(`${mark}"`));
  return [...padded, ...SEPARATORS]
    .filter((mark) => mark === "," || top.includes(mark))
    .map((separator) => ({ separator, header: findHeader(split(top, separator, true).data, request.expected) }))
    .reduce((best, other) => (other.header.score > best.header.score ? other : best));
}

/** Reads CSV, TSV and their relatives. */
export async function readDelimited(
  source: string,
  blocks: AsyncIterable<Buffer> | Iterable<Buffer>,
  request: FrameRequest,
): Promise<Frame> {
  let table: { separator: string; builder: FrameBuilder } | undefined;
  let [text, line] = ["", 1];
  const take = (isLast: boolean): void => {
    if (!table) {
      const top = text.split("\n", HEADER_SEARCH_ROWS + 1);
      if (!isLast && top.length <= HEADER_SEARCH_ROWS && text.length < BLOCK_BYTES) return;
      const { separator, header } = findLayout(source, top.join("\n"), request);
      table = {
        separator,
        builder: new FrameBuilder(
          { source, header, unit: "line", mayGroupWithPoints: separator.startsWith(";") },
          request,
        ),
      };
    }
    const { data, errors, meta } = split(text, table.separator, isLast);
    const mayWrap = text.includes('"');
    const lines = data.map((cells) => {
      const first = line;
      line += mayWrap ? cells.join("").split("\n").length : 1;
      return first;
    });
    const broken = errors.find(({ row = 0 }) => row < data.length);
    const garbled =
      text.includes("\uFFFD") && request.encoding === undefined
        ? data.findIndex((cells) => cells.join("").includes("\uFFFD"))
        : -1;
    text = text.slice(meta.cursor);
    if (broken || (text.length > BLOCK_BYTES / 4 && !isLast)) {
      throw new InputError(
        `${source}, line ${lines[broken?.row ?? -1] ?? line}: a quote is misplaced or never closed, or the line never ends. Correct it.`,
      );
    }
    if (garbled >= 0) {
      throw new InputError(
        `${source}, line ${lines[garbled]}: a letter is in another encoding than the rest. Name the file's with --encoding.`,
      );
    }
    table.builder.add(data, lines);
  };
  for await (const piece of piecesOf(source, blocks, request)) {
    text += piece;
    take(false);
  }
  take(true);
  return table!.builder.finish();
}
