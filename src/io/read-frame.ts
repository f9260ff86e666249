import { open, readFile, stat } from "node:fs/promises";
import { createReadStream } from "node:fs";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { InputError } from "../errors.ts";
import type { Frame } from "../table/frame.ts";
import { withPartitions } from "./folders.ts";
import { readParquet } from "./parquet.ts";
import { fileError, type FrameRequest } from "./request.ts";

const HEAD_BYTES = 1 << 18;
/** A file's first bytes. */
export async function readHead(path: string, length = HEAD_BYTES): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(length), 0, length, 0);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Formats that are not read, by their first bytes. */
const UNREAD = {
  "\xd0\xcf\x11\xe0": "an old or locked Excel workbook. Save it as xlsx or CSV",
  ARROW1: "a Feather file. Save it as Parquet or CSV",
  FEA1: "a Feather file. Save it as Parquet or CSV",
};

async function readAnyFormat(path: string, request: FrameRequest): Promise<Frame> {
  const status = await stat(path);
  // A pipe can be read only once, and only from its start.
  const whole = status.isFile() && status.size > HEAD_BYTES ? undefined : await readFile(path);
  const head = whole ?? (await readHead(path, 8));
  const begins = (magic: string): boolean => head.toString("latin1", 0, magic.length) === magic;
  if (whole && whole.length < 1000 && /^[\s",;]*$/.test(whole.toString())) {
    if (request.mayBeEmpty) {
      return { source: path, rowCount: 0, columns: new Map(), numbering: { unit: "line", runs: [] } };
    }
    throw new InputError(`${path} is empty.`);
  }
  if (begins("PAR1")) return readParquet(path, request);
  if (/\.parquet$/i.test(path)) {
    throw new InputError(`${path} is not a Parquet file. Save it again, or correct its name.`);
  }
  for (const [magic, kind] of Object.entries(UNREAD)) if (begins(magic)) throw new InputError(`${path} is ${kind}.`);
  if (begins("PK\x03\x04")) {
    return (await import("./workbook.ts")).readWorkbook(path, whole ?? (await readFile(path)), request);
  }

  const { BLOCK_BYTES, readDelimited } = await import("./delimited.ts");
  const size = Math.min(BLOCK_BYTES, status.size);
  const blocks = whole ? [whole] : createReadStream(path, { highWaterMark: size });
  const unzipped = (): Readable => pipeline(blocks, createGunzip({ chunkSize: BLOCK_BYTES }), () => {});
  return readDelimited(path, begins("\x1f\x8b") ? unzipped() : blocks, request);
}

/** Reads a Parquet, xlsx or delimited text file, told apart by content, not by name. */
export async function readFrame(path: string, request: FrameRequest): Promise<Frame> {
  try {
    return withPartitions(await readAnyFormat(path, request), path, request);
  } catch (error) {
    throw fileError("read", path, error);
  }
}
