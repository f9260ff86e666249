import { statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { InputError, listSome, withoutRepeats } from "../errors.ts";
import { listFiles, TABLE_EXTENSION } from "../io/folders.ts";
import { readFrame } from "../io/read-frame.ts";
import { keyedRequest } from "../io/read-panel.ts";
import type { FrameRequest } from "../io/request.ts";
import { parallelAwait, threadsFor } from "../kernels/parallel.ts";
import { LIMITS } from "../limits.ts";
import { sum } from "../numeric/moments.ts";
import { isAmong, optionsForJoined } from "../panel/from-frame.ts";
import type { Frame } from "../table/frame.ts";
import { findDate } from "../table/keys.ts";
import { USUAL_NAMES } from "../table/names.ts";
import {
  checkNamedColumns,
  findFields,
  FIRM_NAMES,
  namedColumns,
  PRICE_NAMES,
  type PriceOptions,
  readingOf,
} from "./fields.ts";
import { namesOfFiles } from "./firms.ts";
import { findSector, type PricePart, priceParts } from "./layouts.ts";
import { type Prices, stackPrices, withSectors } from "./stack.ts";
import { VENDOR_NAMES } from "./vendors.ts";

/** How to read price files. */
export interface ReadPricesOptions extends PriceOptions {
  /** A table of assets and their sectors. One that lies among the price files is found without this. */
  readonly sectors?: string;
  /** For reading many files at once; all cores by default. */
  readonly threads?: number;
  readonly onProgress?: (filesRead: number, allFiles: number) => void;
}

function isSectorTable(frame: Frame, options: PriceOptions): boolean {
  const date = findDate(frame, optionsForJoined(frame, options).date, "optional");
  const isDated =
    date !== undefined ||
    (findFields([...frame.columns.keys()], options).size > 0 && findDate(frame, undefined, "required") !== undefined);
  return findSector(frame, options) !== undefined && !isDated;
}

function requestFor(options: PriceOptions): FrameRequest {
  const expected = [
    ...namedColumns(options),
    ...Object.values(PRICE_NAMES).flat(),
    ...VENDOR_NAMES,
    ...USUAL_NAMES.sector,
  ];
  const keyed = keyedRequest(options, expected);
  const isText = (name: string): boolean => keyed.isText(name) || isAmong(name, [...FIRM_NAMES, "tic", options.firm]);
  return { ...keyed, isText, mostRows: LIMITS.priceRows, mayBeEmpty: true };
}

interface Reading {
  readonly files: readonly string[];
  /** For each file, the name of its stock if it has no column for that. */
  readonly names: readonly string[];
  readonly options: Omit<PriceOptions, "onNotice">;
  /** The columns of the table of sectors. */
  readonly otherColumns: readonly string[];
}

/** What one file held. */
interface Contents {
  readonly columns: readonly string[];
  readonly notices: readonly string[];
  readonly parts?: readonly PricePart[];
  readonly sectors?: Frame;
}

async function readContents(
  { files, names, options: given, otherColumns }: Reading,
  at: number,
  notices: string[],
): Promise<Contents> {
  const [file, options] = [files[at], { ...given, onNotice: (notice: string) => void notices.push(notice) }];
  const frame = await readFrame(file, requestFor(options));
  const columns = [...frame.columns.keys(), ...[...(frame.levels?.values() ?? [])].flat()];
  // With one file, a mistyped name is the likeliest cause of whatever else would go wrong.
  if (files.length === 1) checkNamedColumns(options, [...new Set([...otherColumns, ...columns])]);
  if (frame.rowCount === 0) notices.push(`${file} has no rows, so it is skipped.`);
  else if (frame.columns.has("ret_next_late")) notices.push(`${file} is a panel of features, so not read.`);
  else if (isSectorTable(frame, options)) return { columns, notices, sectors: frame };
  else return { columns, notices, parts: priceParts(frame, names[at], options) };
  return { columns, notices };
}

export function startReading(reading: Reading): (file: number) => Promise<Contents> {
  return (file) => {
    const notices: string[] = [];
    // How a file was read, such as in which encoding, may be why it is refused.
    return readContents(reading, file, notices).catch((error: Error) => {
      throw error instanceof InputError
        ? Object.assign(error, { message: [error.message, ...notices].join(" ") })
        : error;
    });
  };
}

/** Text takes about this long a byte. DuckDB has threads of its own for Parquet. */
const SECONDS_A_BYTE = 5e-8;

function threadsToRead(files: readonly string[], most: number | undefined): number {
  if (files.some((file) => /\.(parquet|pq)$/i.test(file))) return 1;
  return threadsFor(SECONDS_A_BYTE * sum(files.map((file) => statSync(file).size)), most, 0.4);
}

/** Reads daily prices from long tables, wide matrices, and folders with one file a ticker. */
export async function readPrices(paths: string | readonly string[], given: ReadPricesOptions = {}): Promise<Prices> {
  const { threads, onProgress, onNotice, ...plain } = given;
  const options = { ...plain, onNotice: onNotice && withoutRepeats(onNotice) };
  const named = options.sectors === undefined ? [] : [await readFrame(options.sectors, requestFor(options))];
  const files = await listFiles([paths].flat(), options.onNotice);
  const names = namesOfFiles(
    files.map((file) => basename(file).replace(TABLE_EXTENSION, "")),
    files.map((file) => basename(dirname(file))),
  );
  const otherColumns = named.flatMap(({ columns }) => [...columns.keys()]);
  const contents = await parallelAwait(
    { file: "prices/read.js", start: startReading },
    { files, names, otherColumns, options: readingOf(plain) },
    files.length,
    { threads: threadsToRead(files, threads), onProgress },
  );
  for (const notice of contents.flatMap(({ notices }) => notices)) options.onNotice?.(notice);
  checkNamedColumns(options, [...new Set([...otherColumns, ...contents.flatMap(({ columns }) => columns)])]);
  const sectorTables = [...named, ...contents.flatMap(({ sectors }) => sectors ?? [])];
  const parts = contents.flatMap((each) => each.parts ?? []);
  if (sectorTables.length > 1 && options.sectors === undefined) {
    const sources = listSome(sectorTables.map(({ source }) => source));
    throw new InputError(`Several tables give sectors: ${sources}. Choose one with --sectors.`);
  }
  const prices = stackPrices(parts, options);
  return sectorTables.length === 0 ? prices : withSectors(prices, sectorTables[0], options);
}
